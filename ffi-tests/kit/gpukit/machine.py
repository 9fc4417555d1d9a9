"""What a reader of the report needs to know of the machine and the build."""

import os
import platform
import re
import subprocess
from importlib import metadata

from . import layout
from .driver import Driver, is_standin
from .events import Facts

PACKAGES = re.compile(r"numpy|scipy|torch|(cupy|cucim)(-cu\w+)?|monai|jax|numba(-cuda)?")


def survey(facts: Facts) -> None:
    """What cannot fail comes first."""
    build = (layout.KIT / "BUILD").read_text().strip()
    facts["medvox"] = build
    cores = len(os.sched_getaffinity(0))
    facts["host"] = f"{platform.platform()}, {cores} cores, Python {platform.python_version()}"
    facts["packages"] = _packages()
    facts["dry_run"] = is_standin()
    facts["driver"] = _driver_release()
    driver = Driver()
    facts["driver"] += f", for CUDA {driver.cuda_version()}"
    facts["gpu"] = driver.card()

    import medvox

    facts["medvox"] = f"{medvox.__version__}, {build}"
    if "cuda:0" not in medvox.devices():
        medvox.components([[1]], device="cuda:0")  # raises, with the reason


def _packages() -> dict[str, str]:
    """Without importing them. Where one is there twice, the first on the path counts."""
    versions: dict[str, str] = {}
    for package in metadata.distributions():
        name = (package.metadata["Name"] or "").lower().replace("_", "-")
        if PACKAGES.fullmatch(name):
            versions.setdefault(name, package.version)
    return dict(sorted(versions.items()))


def _driver_release() -> str:
    command = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=15, check=True).stdout.split()[0]
    except (OSError, IndexError, subprocess.SubprocessError):
        return "unknown release"
