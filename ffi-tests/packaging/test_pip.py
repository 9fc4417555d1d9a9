"""`pip install` into a clean environment outside the checkout, with no CUDA toolkit at hand."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture
def run(tmp_path):
    hidden = ("NVCC", "MEDVOX_CUDA", "MEDVOX_CUDA_CACHE", "MEDVOX_LIBRARY", "PYTHONPATH", "MAKEFLAGS", "MFLAGS")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    # This tests the packaging, not the speed: so one GPU architecture, no optimisation, and dependencies built once.
    environment.update(
        MEDVOX_CUDA_ARCHS="90",
        CARGO_PROFILE_RELEASE_OPT_LEVEL="0",
        CARGO_PROFILE_RELEASE_LTO="off",
        CARGO_TARGET_DIR=str(CHECKOUT / "target" / "packaging"),
    )
    return lambda *command: subprocess.run(command, cwd=tmp_path, env=environment, check=True)


def wheel(run, folder):
    run(sys.executable, "-m", "build", "--outdir", folder, CHECKOUT)  # builds the sdist, then the wheel from it
    [file] = folder.glob("medvox-*-py3-none-linux_*.whl")
    packed = set(zipfile.ZipFile(file).namelist())
    sources = CHECKOUT / "bindings" / "python"
    assert packed >= {str(path.relative_to(sources)) for path in sources.glob("medvox/**/*.py")}
    assert packed >= {"medvox/libmedvox.so", "medvox/py.typed"}
    return file


def sdist(run, folder):
    run(sys.executable, "-m", "build", "--sdist", "--outdir", folder, CHECKOUT)
    [file] = folder.glob("medvox-*.tar.gz")
    return file


def git(run, folder):
    """The last commit, without any later edits."""
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, sdist, git])
def test_install(source, run, tmp_path):
    package = source(run, tmp_path / "dist")
    run(sys.executable, "-m", "venv", "--without-pip", "clean")
    python = tmp_path / "clean" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-cache-dir", "--no-compile", package)
    run(python, shutil.copy(Path(__file__).with_name("three_jobs.py"), tmp_path))
    assert python.with_name("medvox").is_file()
