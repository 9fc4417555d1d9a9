"""Puts libmedvox into the wheel. Hatchling runs this.

It builds the library with cargo, unless MEDVOX_WHEEL_CONTENTS gives, as JSON, the `library`, its `platform` tag and
the toolchain's `notices`, as `make dist` does.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sysconfig
from importlib import metadata
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def packaged_name(library: str) -> str:
    """As the package looks for it."""
    return "medvox/medvox.dll" if library.endswith(".dll") else "medvox/libmedvox.so"


def required_nvcc() -> str | None:
    """The nvcc that came as a build requirement."""
    try:
        files = metadata.files("nvidia-cuda-nvcc") or []
    except metadata.PackageNotFoundError:
        return None
    return next((str(file.locate()) for file in files if file.name == "nvcc"), None)


def build_library(root: str) -> str:
    cargo = shutil.which("cargo") or shutil.which("cargo", path=Path.home() / ".cargo" / "bin")
    if cargo is None:
        raise SystemExit(
            "Building medvox needs Rust's cargo: https://rustup.rs installs it. A wheel of medvox needs none."
        )
    environment = dict(os.environ)
    if not environment.get("NVCC") and (nvcc := required_nvcc()):
        environment["NVCC"] = nvcc
        environment.setdefault("MEDVOX_CUDA", "on")
    command = [cargo, "build", "--release", "--locked", "--lib", "--message-format=json-render-diagnostics"]
    built = subprocess.run(command, cwd=root, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if built.returncode:
        raise SystemExit("cargo could not build medvox. MEDVOX_CUDA=off builds it without the CUDA kernels.")
    messages = (json.loads(line) for line in built.stdout.splitlines() if line.startswith("{"))
    files: list[str] = [file for message in messages for file in message.get("filenames", [])]
    return next(file for file in files if re.fullmatch(r"(lib)?medvox\.(so|dylib|dll)", Path(file).name))


class LibraryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        given = json.loads(os.environ.get("MEDVOX_WHEEL_CONTENTS", "{}"))
        library = given.get("library") or build_library(self.root)
        # The library uses no Python API, so one wheel serves every Python 3 on the platform.
        build_data["tag"] = "py3-none-" + given.get("platform", re.sub(r"\W", "_", sysconfig.get_platform()))
        build_data["extra_metadata"] |= {path: f"licenses/{name}" for name, path in given.get("notices", {}).items()}
        build_data["pure_python"] = False
        if version == "editable":
            beside = Path(self.root, "bindings", "python", packaged_name(library))
            beside.unlink(missing_ok=True)  # writing over a loaded library would crash its process
            shutil.copy(library, beside)
        else:
            build_data["force_include"][library] = packaged_name(library)
