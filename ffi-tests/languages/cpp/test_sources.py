"""The headers, the C tests, the examples, and the C and C++ blocks of the Markdown pages."""

import os
import re
import textwrap

import pytest
from native import (
    BACKENDS,
    C_TESTS,
    CHECKOUT,
    COMPILERS,
    INCLUDE,
    LIBRARY,
    MEMCHECK,
    MEMCHECK_FLAGS,
    STRICT,
    build,
    run,
    symbols,
)

import header_model

HEADER = header_model.read(INCLUDE / "medvox.h")
CPP_HEADERS = sorted(INCLUDE.glob("**/*.hpp"))


def code_words(files):
    return set(re.findall(r"\w+", re.sub(r"//.*", "", "\n".join(file.read_text() for file in files))))


@pytest.mark.parametrize(
    ("language", "name"),
    [("c", "medvox.h"), ("c++", "medvox.h"), *(("c++", str(file.relative_to(INCLUDE))) for file in CPP_HEADERS)],
)
def test_a_header_compiles_alone(language, name, tmp_path):
    (tmp_path / "unit").write_text(f"#include <{name}>\n" * 2)
    run(
        *COMPILERS[language],
        *STRICT,
        "-Wconversion",
        f"-I{INCLUDE}",
        "-fsyntax-only",
        "-x",
        language,
        tmp_path / "unit",
    )


def test_two_units_link_and_take_designated_options(tmp_path):
    (tmp_path / "a.cpp").write_text(
        "#include <medvox.hpp>\nmedvox::Grid make() { return {{9}, {3}, {.offset = {3}}}; }\n"
    )
    (tmp_path / "b.cpp").write_text(
        "#include <medvox.hpp>\nmedvox::Grid make();\nint main() { return make().size() != 2; }\n"
    )
    run(build("c++", tmp_path / "both", "-std=c++20", tmp_path / "a.cpp", tmp_path / "b.cpp"))


def compiles(folder, source, *flags):
    (folder / "unit.cpp").write_text(source)
    run(*COMPILERS["c++"], *STRICT, *flags, f"-I{INCLUDE}", "-fsyntax-only", folder / "unit.cpp")


def test_the_macros_of_xlib_and_windows_do_no_harm(tmp_path):
    standard = "".join(f"#include <{name}>\n" for name in ("functional", "memory", "random", "optional", "sstream"))
    macros = "Status int", "Bool int", "None 0L", "Success 0", "min(a, b) a", "max(a, b) a", "near", "far", "ERROR 0"
    uses = "Status still_a_macro = 0;\nmedvox::StatusCode code = medvox::StatusCode::ok;\n"
    compiles(tmp_path, standard + "".join(f"#define {each}\n" for each in macros) + f"#include <medvox.hpp>\n{uses}")


def test_without_exceptions_the_header_says_what_to_do(tmp_path):
    with pytest.raises(AssertionError, match=r"Turn them on, or use medvox\.h"):
        compiles(tmp_path, "#include <medvox.hpp>\n", "-fno-exceptions")


def test_a_temporary_span_is_a_view_but_a_temporary_vector_is_not(tmp_path):
    start = "#include <medvox.hpp>\n#include <span>\nstd::vector<float> v(4);\n"
    compiles(tmp_path, start + "auto view = medvox::View(std::span(v), {2, 2});\n", "-std=c++20")
    with pytest.raises(AssertionError, match="no matching"):
        compiles(tmp_path, start + "medvox::View<float> view(std::vector<float>(4), {2, 2});\n", "-std=c++20")


def test_the_cpp_headers_cover_the_c_header():
    fields = {name for struct in HEADER.structs.values() for name in struct} - {"reserved", "code", "bits", "lanes"}
    assert not {*HEADER.functions, *HEADER.constants, *fields} - code_words(CPP_HEADERS)


@pytest.fixture(scope="module")
def c_tests(tmp_path_factory):
    return build("c", tmp_path_factory.mktemp("c") / "tests", "-g", *MEMCHECK_FLAGS, *C_TESTS)


def test_the_c_tests_cover_the_c_header(c_tests):
    assert not set(HEADER.functions) - symbols(c_tests, "undefined")
    options = {name for name in HEADER.structs if name.endswith("_options")}
    assert not options - code_words([CHECKOUT / "ffi-tests" / "languages" / "c" / "operations.c"])


@pytest.mark.parametrize("backend", BACKENDS)
def test_c_under_the_memory_checker(c_tests, backend):
    assert ", 0 failed" in run(*MEMCHECK, c_tests, backend, **BACKENDS[backend])


def test_the_memory_checker_sees_a_leaked_handle(tmp_path):
    source = "int main(void) { medvox_summary* s; for (int i = 0; i < 9; ++i) medvox_summary_new(&s, NULL); return 0; }"
    (tmp_path / "leak.c").write_text(f"#include <medvox.h>\n{source}\n")
    leak = build("c", tmp_path / "leak", *MEMCHECK_FLAGS, tmp_path / "leak.c")
    with pytest.raises(AssertionError, match=r"definitely lost|leaked"):
        run(*MEMCHECK, leak)


def test_no_vector_instruction_is_a_call():
    """One that is not inlined into `vectorised!` stays a function, which makes its loop several times slower."""
    assert re.findall(r"core::core_arch::x86::avx.*", run("nm", "--demangle", LIBRARY)) == []


def test_make_demo():
    lines = [
        line.split() for line in run("make", "demo", f"PROFILE={os.environ['PROFILE']}", cwd=CHECKOUT).splitlines()
    ]
    assert ["4", "pred_empty", "0.00", "inf", "inf", "inf", "0.00"] in lines
    assert {"dice", "median", "foreground"} <= {word for line in lines for word in line}


def test_the_inference_example_cleans_its_noise_up(tmp_path):
    printed = run(build("c++", tmp_path / "inference", CHECKOUT / "examples" / "inference.cpp"))
    assert "label,dice,hd95\n1,1.0,0.0\n" in printed


def test_the_small_call_benchmark_compiles(tmp_path):
    build("c", tmp_path / "small_call", CHECKOUT / "benches" / "small_call.c")


def blocks():
    """Each `c` or `cpp` block, and the `text` block right after it if there is one: what it prints."""
    fences = re.compile(r"^( *)```(c|cpp|c\+\+)\n(.*?)^\1```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
    for page in [*sorted(CHECKOUT.glob("*.md")), *sorted(CHECKOUT.glob("docs/**/*.md"))]:
        text = page.read_text()
        for block in fences.finditer(text):
            place = f"{page.name}:{len(text[: block.start(3)].splitlines())}"
            yield pytest.param("c" if block[2] == "c" else "c++", textwrap.dedent(block[3]), block[4], id=place)


@pytest.mark.parametrize(("language", "source", "printed"), list(blocks()))
def test_an_example_in_the_docs(language, source, printed, tmp_path):
    file = tmp_path / ("example.c" if language == "c" else "example.cpp")
    file.write_text(source)
    if "MEDVOX_KERNEL" in source:  # a kernel, and no program. The page also shows the header of its parameters.
        header = re.search(r"```cuh\n *// (\S+)\n(.*?)```", (CHECKOUT / "CONTRIBUTING.md").read_text(), re.DOTALL)
        (tmp_path / header[1]).write_text(header[2])
        run(os.environ["NVCC"], "-std=c++17", "-x", "cu", "--cubin", f"-I{CHECKOUT / 'cuda'}", file, cwd=tmp_path)
    else:
        output = run(build(language, tmp_path / "example", file), cwd=tmp_path, **BACKENDS["cuda"])
        assert printed in (None, output)
