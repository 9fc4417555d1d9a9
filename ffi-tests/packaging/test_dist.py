"""The packages in dist/, as their users meet them: moved, and with no Rust on PATH.

Those of this machine run natively, and the others under qemu-user or Wine. MEDVOX_PLATFORMS picks some.
"""

import hashlib
import os
import platform as machine
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from packages import library
from packages.platforms import PLATFORMS

HERE, CHECKOUT = Path(__file__).resolve().parent, library.CHECKOUT
DIST = CHECKOUT / "dist"
CHOSEN = [name for name in os.environ.get("MEDVOX_PLATFORMS", "").split() or PLATFORMS if name != "sdist"]
NATIVE = f"{machine.system()}-{machine.machine()}".lower().replace("darwin", "macos").replace("amd64", "x86_64")
DEVICES = 2 if os.environ.get("MEDVOX_REQUIRE_GPU") else 1

each_platform = pytest.mark.parametrize("platform", [PLATFORMS[name] for name in CHOSEN], ids=CHOSEN)
natively = pytest.mark.skipif(NATIVE not in CHOSEN, reason="this machine's packages were not chosen")


def run(*command, cwd=None, **variables):
    folders = [each for each in os.environ["PATH"].split(os.pathsep) if not shutil.which("cargo", path=each)]
    kept = {name: value for name, value in os.environ.items() if name not in ("MEDVOX_LIBRARY", "PYTHONPATH", "NVCC")}
    environment = {**kept, "PATH": os.pathsep.join(folders), **{name: str(v) for name, v in variables.items()}}
    done = subprocess.run([*map(str, command)], cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def archive_of(platform):
    [file] = DIST.glob(f"medvox-*-{platform.name}.*")
    return file


def wheel_of(platform):
    [file] = DIST.glob(f"medvox-*-py3-none-{platform.wheel_tag}.whl")
    return file


def unpacked(platform, folder):
    shutil.unpack_archive(archive_of(platform), folder / "unpacked")
    [root] = (folder / "unpacked").iterdir()
    return root.rename(folder / "moved here")


def test_the_checksums():
    listed = dict(reversed(line.split()) for line in (DIST / "SHA256SUMS").read_text().splitlines())
    assert listed == {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in DIST.glob("medvox-*")}


@each_platform
def test_what_the_packages_hold(platform, tmp_path):
    root, wheel = unpacked(platform, tmp_path), zipfile.ZipFile(wheel_of(platform))
    contents = {str(file): file.read_bytes() for file in root.rglob("*") if file.is_file()}
    in_wheel = {name: wheel.read(name) for name in wheel.namelist()}
    licences = {"LICENSE", "NOTICE", "THIRD-PARTY-LICENSES", *library.toolchain_notices(platform)}
    assert {Path(name).name for name in contents} >= {*licences, "medvox.hpp", "medvox.pc", "medvoxConfig.cmake"}
    assert {Path(name).name for name in in_wheel} >= licences
    builders = [os.fsencode(folder / "x")[:-1] for folder in (CHECKOUT, Path.home())]
    assert not [name for name, data in (contents | in_wheel).items() if any(path in data for path in builders)]
    assert wheel_of(platform).stat().st_size < 15e6


@each_platform
def test_auditwheel_accepts_the_wheel(platform):
    if platform.system != "linux" or sys.platform != "linux":
        pytest.skip("it is for Linux")
    verdict = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel_of(platform)).split())
    assert f'platform tag: "{platform.wheel_tag.partition(".")[0]}"' in verdict


@natively
def test_the_wheel_runs_the_three_jobs(tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "clean")
    python = tmp_path / "clean" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", wheel_of(PLATFORMS[NATIVE]))
    assert len(run(python, shutil.copy(HERE / "three_jobs.py", tmp_path)).splitlines()) == DEVICES


@natively
@pytest.mark.parametrize("how", ["find_package", "FetchContent"])
def test_a_new_cmake_project_runs_the_three_jobs(how, tmp_path):
    if how == "FetchContent":
        source = f"-DARCHIVE={archive_of(PLATFORMS[NATIVE]).as_posix()}"
    else:
        source = f"-DCMAKE_PREFIX_PATH={unpacked(PLATFORMS[NATIVE], tmp_path).as_posix()}"
    run("cmake", "-S", HERE, "-B", tmp_path / "build", source)
    run("cmake", "--build", tmp_path / "build", "--parallel", 2)
    assert run(tmp_path / "build" / "three_jobs") == "40 5.5 1\n" * DEVICES
    run(tmp_path / "build" / "old")


@natively
def test_julia_finds_the_library_of_its_archive(tmp_path):
    if not os.environ.get("JULIA"):
        pytest.skip("there is no julia")
    package = unpacked(PLATFORMS[NATIVE], tmp_path) / "share/julia/Medvox"
    program = "using Medvox; print(Medvox.compare([1 0 0], [0 0 1], 2).hd)"
    flags = "--startup-file=no", "--compiled-modules=no", f"--project={package}"
    assert run(os.environ["JULIA"], *flags, "-e", program, JULIA_DEPOT_PATH=f"{tmp_path}:") == "[4.0]"


@each_platform
def test_an_archive_for_another_machine_says_so(platform, tmp_path):
    if platform.name == NATIVE:
        pytest.skip("it is this machine's")
    root = unpacked(platform, tmp_path)
    with pytest.raises(AssertionError, match=r"has\s+no\s+medvox\s+library"):
        run("cmake", "-S", HERE, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={root}")


def compiled(platform, output, *arguments):
    run(sys.executable, "-m", "ziglang", "cc", f"--target={platform.zig_target}", "-w", *arguments, "-o", output)
    return output


def printed_by_c(platform, sources, shared_library, linked, folder):
    """Builds a C program for the platform, and runs it beside the library."""
    emulator = (
        []
        if platform.name == NATIVE
        else {"linux-aarch64": ["qemu-aarch64"], "windows-x86_64": ["wine"]}.get(platform.name)
    )
    if emulator is None:
        pytest.skip("nothing here can run it")
    program = compiled(platform, folder / "program.exe", f"-I{CHECKOUT / 'include'}", *sources, linked)
    for name in {shared_library.name, "libmedvox.so.1"}:
        shutil.copy(shared_library, folder / name)
    if emulator == ["wine"]:
        compiled(platform, folder / "bcryptprimitives.dll", "-shared", HERE / "old_wine.c", "-ladvapi32")
    places = {"LD_LIBRARY_PATH": folder, "DYLD_LIBRARY_PATH": folder, "QEMU_LD_PREFIX": "/usr/aarch64-linux-gnu"}
    return run(*emulator, program, "cpu", cwd=folder, WINEPREFIX=library.BUILDS / "wine", WINEDEBUG="-all", **places)


@each_platform
def test_the_c_tests_pass(platform, tmp_path):
    root, sources = unpacked(platform, tmp_path), sorted(CHECKOUT.glob("ffi-tests/languages/c/*.c"))
    [shared_library] = root.glob(f"*/{platform.library_name()}")
    linked = root / "lib/medvox.lib" if platform.system == "windows" else shared_library
    assert ", 0 failed" in printed_by_c(platform, sources, shared_library, linked, tmp_path)


@each_platform
def test_a_panic_becomes_a_status(platform, tmp_path):
    if platform.system == "macos" and platform.name != NATIVE:
        pytest.skip("nothing here can run it")
    products = library.cargo_build(platform, "--example=panic_probe") / "examples"
    probe = linked = products / platform.library_name("panic_probe")
    if platform.system == "windows":
        # An example's import library names the DLL with cargo's hash.
        probe = max(products.glob("panic_probe-*.dll"), key=os.path.getmtime)
        linked = shutil.copy(products / "libpanic_probe.dll.a", tmp_path / "probe.lib")
    assert printed_by_c(platform, [HERE / "panic_probe.c"], probe, linked, tmp_path) == "a bug in medvox: as asked\n"
