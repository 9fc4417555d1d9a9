"""`make test-kit` assembles a kit and puts it on the path, with the stand-in as the driver."""

import json
import os
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import nibabel
import numpy as np
import pytest

from gpukit import layout
from phantom import phantom


@pytest.fixture
def kit(tmp_path):
    """Runs the kit. `modules` are put on the path of its processes, before the installed packages."""

    def run(*arguments, modules=None, **variables):
        site, out = tmp_path / "site", tmp_path / "out"
        site.mkdir(exist_ok=True)
        for name, source in (modules or {}).items():
            (site / f"{name}.py").write_text(textwrap.dedent(source))
        command = [sys.executable, layout.KIT / "run.py", "--out", out, *arguments]
        environment = {**os.environ, "PYTHONPATH": str(site), **variables}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
        assert done.stderr == ""
        (path,) = out.glob("*.json")
        document, text = json.loads(path.read_text()), path.with_suffix(".txt").read_text()
        assert text.partition("\nGPU: ")[2] in done.stdout
        steps = {step["name"]: SimpleNamespace(**step) for step in document["steps"]}
        log = path.with_suffix(".log").read_text()
        return SimpleNamespace(status=done.returncode, document=document, steps=steps, text=text, log=log)

    return run


@pytest.fixture
def organs():
    return phantom((12, 16, 60), 3)


@pytest.fixture
def save(tmp_path):
    """Writes a (z, y, x) array into the folder `scans`, with nibabel."""

    def write(name, array, spacing=(1, 1, 1), kind=nibabel.Nifti1Image, order="<", stored=None):
        path = tmp_path / "scans" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        image = kind(array.T, np.diag([*spacing[::-1], 1]), kind.header_class(endianness=order))
        image.set_data_dtype(stored or array.dtype)
        image.to_filename(path)
        return path

    return write
