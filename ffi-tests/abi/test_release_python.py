"""What releases stored and promised in Python, apart from medvox.monai, and proof that a break is found."""

import inspect
import pickle

import pytest
import samples
import signatures
from releases import RELEASES, check_names, check_pickle, differences, each_pickle, each_release, stored

import medvox

FIRST = RELEASES[0].with_name("release-0cd9485")


@pytest.mark.filterwarnings("ignore:1 of the cases failed")
@each_pickle("python")
def test_a_pickle_opens_and_works(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples.write_scans()
    check_pickle(file, samples)


@each_release
def test_pickled_classes_and_functions_open(release):
    check_names(release / "python-names.pickle")


@each_release
@pytest.mark.parametrize(("name", "kind"), [("case", medvox.CaseStats), ("summary", medvox.Summary)])
def test_stored_bytes_open(release, name, kind):
    opened = kind.from_bytes((release / f"{name}.bin").read_bytes())
    assert not list(differences(stored(release / "python" / f"{name}.json"), samples.observe(opened)))


@each_release
def test_signatures(release):
    today = signatures.describe("medvox", "medvox.files")
    assert not list(signatures.breaks(stored(release / "python-signatures.json"), today))


def test_the_keywords_that_files_passes_on(tmp_path, monkeypatch):
    """They go into `**options`, so no signature lists them."""
    monkeypatch.chdir(tmp_path)
    samples.write_scans()
    shared = {"ignore": 9, "device": "cpu", "threads": 1}
    rules = {"convention": "monai", "metric": "taxicab", "surface": "edges", "pooling": "pooled", "empty": "nan"}
    histogram = {"histogram_bins": 2, "histogram_range": (0, 1)}
    results = [
        medvox.files.compare("labels", "labels", labels=[1], tolerance=1, percentile_rule="step", **rules, **shared),
        medvox.files.compare("labels", "labels", regions={"all": [1, 2]}, percentiles=[50]),
        medvox.files.analyze("images", "labels", nan="omit", components=True, connectivity=6, **shared),
        medvox.files.analyze("images", keep_first_axis=True, **histogram),
        medvox.files.patches("images", 4, "strided", stride=4, offset=1, border="pad", pad="constant", fill=1),
        medvox.files.patches("images", 4, "overlapping", overlap=1),
    ]
    assert [result.finished for result in results] == [["a", "b"]] * len(results)


@each_release
def test_the_command(release):
    today = signatures.describe_command(signatures.command_parser())
    assert not list(signatures.command_breaks(stored(release / "command.json"), today))


def test_a_pickle_that_opens_with_other_values_is_found(tmp_path):
    (tmp_path / "grid.pickle").write_bytes(pickle.dumps(medvox.Grid(samples.IMAGE.shape, 4)))
    (tmp_path / "grid.json").write_bytes((FIRST / "python" / "grid.json").read_bytes())
    with pytest.raises(AssertionError, match="stored"):
        check_pickle(tmp_path / "grid.pickle", samples)


def test_a_lost_private_name_is_found(monkeypatch):
    monkeypatch.delattr(medvox.Grid, "_take")
    with pytest.raises(AttributeError, match="_take"):
        check_pickle(FIRST / "python" / "grid-subset.pickle", samples)


@pytest.mark.parametrize(
    ("changed", "allowed"),
    [
        (lambda a, b=1, later=0, *, also=0, c=2: 0, True),
        (lambda a, later=0, b=1, *, c=2: 0, False),
        (lambda renamed, b=1, *, c=2: 0, False),
        (lambda a, b=2, *, c=2: 0, False),
        (lambda a, *, b=1, c=2: 0, False),
        (lambda a, /, b=1, *, c=2: 0, False),
        (lambda a, b=1: 0, False),
        (lambda a, b=1, *, c=2, needed: 0, False),
    ],
    ids=lambda value: str(inspect.signature(value) if callable(value) else value),
)
def test_only_additions_at_the_end_pass(changed, allowed):
    old, new = ({"f": signatures.parameters(f)} for f in (lambda a, b=1, *, c=2: 0, changed))
    assert len(list(signatures.breaks(old, new))) == (not allowed)


def test_a_lost_member_is_found(monkeypatch):
    monkeypatch.delattr(medvox.Table, "to_csv")
    found = signatures.breaks(stored(FIRST / "python-signatures.json"), signatures.describe("medvox", "medvox.files"))
    assert list(found) == ["medvox.Table.to_csv: gone"]


@pytest.mark.parametrize(
    "change", [{"option_strings": ["--norm"]}, {"choices": ["euclidean"]}, {"required": True}, {"nargs": 2}], ids=str
)
def test_a_changed_flag_is_found(change):
    parser = signatures.command_parser()
    vars(parser._actions[-1].choices["compare"]._option_string_actions["--metric"]).update(change)
    [report] = signatures.command_breaks(stored(FIRST / "command.json"), signatures.describe_command(parser))
    assert report.startswith("medvox compare --metric")
