"""Where things lie in a built kit, and how its processes find them."""

import os
import shutil
from pathlib import Path

KIT = Path(__file__).resolve().parent.parent
LIBRARY = KIT / "medvox" / "libmedvox.so"


def test_file(name: str) -> Path:
    """The way to a test module from KIT, in which every process starts. No two modules have the same name."""
    (path,) = KIT.glob(f"ffi-tests/**/{name}.py")
    return path.relative_to(KIT)


def prepended(variable: str, *folders: Path) -> str:
    return os.pathsep.join(filter(None, [*map(str, folders), os.environ.get(variable)]))


def environment() -> dict[str, str]:
    return {
        **os.environ,
        "PYTHONPATH": prepended("PYTHONPATH", KIT, KIT / "vendor"),
        "PYTHONUNBUFFERED": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "MEDVOX_LIBRARY": str(LIBRARY),
        "MEDVOX_REQUIRE_GPU": "1",
        "MEDVOX_REQUIRE_PACKAGES": "",
    }


def find_tool(name: str) -> str | None:
    """One of NVIDIA's programs, on PATH or where its installers put it."""
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    folders = [toolkit / "bin", toolkit / "compute-sanitizer", *sorted(Path("/opt/nvidia/nsight-compute").glob("*"))]
    return shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders)))
