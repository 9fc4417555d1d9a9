"""Each release's C++ programs on today's headers, and proof that they fail on breaks."""

import re
import shutil

import pytest
from native import BACKENDS, COMPILERS, INCLUDE, build, run
from releases import RELEASES, each_release

FIRST = RELEASES[0].with_name("release-0cd9485")


def check_signatures(release, include):
    run(*COMPILERS["c++"], "-std=c++20", "-fsyntax-only", f"-I{include}", release / "signatures.cpp")


def check_options(release, include, folder):
    run(build("c++", folder / "options", "-std=c++20", release / "options.cpp", include=include))


@each_release
def test_signatures(release):
    check_signatures(release, INCLUDE)


@each_release
def test_options_and_enumerators(release, tmp_path):
    check_options(release, INCLUDE, tmp_path)


@each_release
def test_the_programs_of_the_release(release, tmp_path):
    run(*COMPILERS["c++"], "-fsyntax-only", f"-I{INCLUDE}", release / "three_jobs.cpp")
    assert run(build("c++", tmp_path / "wrapper", release / "wrapper.cpp"), **BACKENDS["cuda"]).endswith(
        " 0 failures\n"
    )


def edited(folder, *edits):
    """Today's headers, with each pattern replaced wherever it is."""
    include = shutil.copytree(INCLUDE, folder / "include")
    for pattern, new in edits:
        texts = {file: re.subn(pattern, new, file.read_text()) for file in include.glob("**/*.h*")}
        assert any(count for _, count in texts.values()), pattern
        for file, (text, _) in texts.items():
            file.write_text(text)
    return include


def assert_reports(names, check, *arguments):
    with pytest.raises(AssertionError) as failure:
        check(*arguments)
    assert not [name for name in names if name not in str(failure.value)]


def test_changed_functions_are_found(tmp_path):
    include = edited(tmp_path, (r"\bper_item\b", "each"), (r"(AggregateOptions& options) = \{\}", r"\1"))
    assert_reports(["per_item", "aggregate("], check_signatures, FIRST, include)


def test_changed_enumerators_and_types_are_found(tmp_path):
    include = edited(tmp_path, (r"(define MEDVOX_PAD_WRAP) 2", r"\1 20"), (r"bool (skip_misses\b)", r"int \1"))
    assert_reports(["Pad::wrap", "skip_misses"], check_options, FIRST, include, tmp_path)


def test_changed_defaults_and_inserted_members_are_found(tmp_path):
    include = edited(tmp_path, (r"0\.125", "0.25"), (r"(bool to_mask\b)", r"bool later = false; \1"))
    assert_reports(["StitchOptions::sigma", "placed.to_mask"], check_options, FIRST, include, tmp_path)
