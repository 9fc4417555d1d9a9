"""A caller's CMake project: on a moved install, on the checkout, and against SciPy. Also pkg-config."""

import os
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from native import BACKENDS, CHECKOUT, COMPILERS, LIBRARY, MEMCHECK, STANDIN, run, symbols

PROFILE = os.environ["PROFILE"]
EXAMPLE_PRINTS = "label 1: Dice 0.750, Hausdorff 3.20 mm"


def cmake(folder, targets, **settings):
    run("cmake", "-S", Path(__file__).parent, "-B", folder, *(f"-D{name}={value}" for name, value in settings.items()))
    run("cmake", "--build", folder, "--parallel", "2", "--target", *targets)
    return folder


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("make", "install", f"PREFIX={folder / 'first'}", f"PROFILE={PROFILE}", cwd=CHECKOUT)
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="module")
def project(prefix, tmp_path_factory):
    return cmake(tmp_path_factory.mktemp("project"), ["all"], CMAKE_PREFIX_PATH=prefix)


def test_find_package_on_a_moved_install(project, prefix):
    assert run(project / "example").startswith(EXAMPLE_PRINTS)
    assert f"libmedvox.so.1 => {prefix}/lib/libmedvox.so.1" in run("ldd", project / "example")


def test_the_cpp_layer(project):
    assert run(*MEMCHECK, project / "wrapper").endswith(" 0 failures\n")
    assert run(project / "wrapper", **STANDIN) == "2 GPUs, 0 failures\n"
    assert not symbols(LIBRARY, "defined") - symbols(project / "wrapper", "undefined")


@pytest.mark.parametrize(("how", "targets"), [("add_subdirectory", ["three_jobs"]), ("FetchContent", [])])
def test_cmake_builds_the_checkout(how, targets, tmp_path):
    reuse = {"MEDVOX_CARGO_TARGET_DIR": CHECKOUT / "target", "MEDVOX_CARGO_PROFILE": PROFILE}
    cmake(tmp_path, ["example", *targets], FROM=how, CHECKOUT=CHECKOUT, **reuse)
    assert run(tmp_path / "example").startswith(EXAMPLE_PRINTS)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("-DMEDVOX_CUDA=OFF", "MEDVOX_CUDA=off build"),
        ("-DMEDVOX_CUDA=1", "MEDVOX_CUDA=on build"),
        ("-DMEDVOX_CUDA=", "MEDVOX_CUDA=inherited build"),
        ("-DCMAKE_TOOLCHAIN_FILE=arm.cmake", "--target aarch64-unknown-linux-gnu"),
    ],
)
def test_cmake_passes_its_settings_to_cargo(setting, expected, tmp_path):
    (tmp_path / "arm.cmake").write_text("set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_SYSTEM_PROCESSOR arm64)\n")
    (cargo := tmp_path / "cargo").write_text('#!/bin/sh\necho "MEDVOX_CUDA=$MEDVOX_CUDA $*"\nexit 1\n')
    cargo.chmod(0o755)
    run("cmake", "-S", CHECKOUT, "-B", tmp_path, f"-DMEDVOX_CARGO={cargo}", setting)
    with pytest.raises(AssertionError, match=expected):
        run("cmake", "--build", tmp_path, MEDVOX_CUDA="inherited")


def test_cmake_installs_what_make_does(prefix, tmp_path):
    build, staged = tmp_path / "build", tmp_path / "staged here"
    reuse = f"-DMEDVOX_CARGO_TARGET_DIR={CHECKOUT / 'target'}", f"-DMEDVOX_CARGO_PROFILE={PROFILE}"
    run("cmake", "-S", CHECKOUT, "-B", build, *reuse)
    run("cmake", "--build", build)
    run("cmake", "--install", build, "--prefix", "/opt/medvox", DESTDIR=str(staged))
    by_make, by_cmake = (
        {str(file.relative_to(root)): file.read_bytes() for file in root.rglob("*") if file.is_file()}
        for root in (prefix, staged / "opt/medvox")
    )
    assert by_cmake.keys() == by_make.keys() >= {"include/medvox/table.hpp", "share/licenses/medvox/NOTICE"}
    assert [name for name in by_make if by_cmake[name] != by_make[name]] == []
    assert set((build / "install_manifest.txt").read_text().split()) == {f"/opt/medvox/{name}" for name in by_make}


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="there is no pkg-config")
@pytest.mark.parametrize(
    ("language", "source", "prints"), [("c", "compare.c", EXAMPLE_PRINTS), ("c++", "demo.cpp", "medvox")]
)
def test_pkg_config(prefix, language, source, prints, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "medvox >= 1.0", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
    run(*COMPILERS[language], CHECKOUT / "examples" / source, *shlex.split(flags), "-o", tmp_path / "program")
    assert run(tmp_path / "program", LD_LIBRARY_PATH=f"{prefix}/lib").startswith(prints)


@pytest.fixture(scope="module", params=["phantom", "abdomen"])
def scan(request):
    """Image, prediction, reference and spacing, as (z, y, x)."""
    if request.param == "phantom":
        from phantom import phantom

        return phantom((30, 60, 70), 6)
    if not os.environ.get("MEDVOX_DATA"):
        pytest.skip("MEDVOX_DATA does not name a folder of real scans")
    import nibabel

    files = [nibabel.load(f"{os.environ['MEDVOX_DATA']}/ct/abdomen_{name}.nii.gz") for name in ("image", "pred", "ref")]
    return *(np.asanyarray(file.dataobj).T for file in files), [
        float(step) for step in files[2].header.get_zooms()[::-1]
    ]


def assert_table(file, expected):
    names, *rows = (line.split() for line in file.read_text().splitlines())
    rows = {int(row[names.index("label")]): dict(zip(names, row, strict=True)) for row in rows}
    assert list(rows) == list(expected) and len(rows) > 1
    for label, values in expected.items():
        assert {name: float(rows[label][name]) for name in values} == pytest.approx(values, rel=0, abs=1e-6), label


@pytest.mark.parametrize("backend", BACKENDS)
def test_three_jobs_match_scipy(project, scan, backend, tmp_path):
    import reference

    image, pred, ref = (array.astype(dtype) for array, dtype in zip(scan, (np.int16, np.uint8, np.uint8), strict=False))
    for name, array in {"image": image, "pred": pred, "reference": ref}.items():
        array.tofile(tmp_path / name)
    run(project / "three_jobs", backend, *map(str, (*image.shape, *scan[3])), cwd=tmp_path, **BACKENDS[backend])

    assert_table(tmp_path / "scores", reference.compare(pred, ref, scan[3], 2))
    assert_table(tmp_path / "stats", reference.label_stats(image, ref))
    patch, stride = np.array([16, 48, 64]), np.array([12, 48, 56])
    padded = np.pad(image, [(0, width) for width in (patch - image.shape) % stride], constant_values=-1000)
    windows = np.lib.stride_tricks.sliding_window_view(padded, patch)[:: stride[0], :: stride[1], :: stride[2]]
    np.testing.assert_array_equal(np.fromfile(tmp_path / "patches", np.int16), windows.ravel())
