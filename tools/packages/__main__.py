"""python -m packages [PLATFORM | sdist]... writes those packages, by default all, into dist/, with their checksums."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import tomllib

from .library import CHECKOUT, build, toolchain_notices
from .platforms import PLATFORMS, Platform

DIST = CHECKOUT / "dist"
VERSION = tomllib.loads((CHECKOUT / "Cargo.toml").read_text("utf-8"))["package"]["version"]


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def archive(platform: Platform, library: Path) -> None:
    name = f"medvox-{VERSION}-{platform.name}"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, name)
        installing = ["sh", "cmake/install.sh", library.as_posix(), VERSION, root.as_posix()]
        subprocess.run(installing, cwd=CHECKOUT, check=True, stdout=subprocess.DEVNULL)
        shutil.copy(CHECKOUT / "cmake/archive.cmake", root / "CMakeLists.txt")
        shutil.copytree(
            CHECKOUT / "bindings/julia", root / "share/julia/Medvox", ignore=shutil.ignore_patterns("Manifest*")
        )
        for notice, source in toolchain_notices(platform).items():
            shutil.copyfile(source, root / "share/licenses/medvox" / notice)
        if platform.system == "windows":
            shutil.make_archive(str(DIST / name), "zip", folder, name)
        else:
            with tarfile.open(DIST / f"{name}.tar.gz", "w:gz") as file:
                file.add(root, name, filter=_without_owner)


def hatchling(target: str, **variables: str) -> None:
    command = [sys.executable, "-m", "hatchling", "build", f"--target={target}", f"--directory={DIST}"]
    subprocess.run(command, cwd=CHECKOUT, env={**os.environ, **variables}, check=True)


def wheel(platform: Platform, library: Path) -> None:
    contents = {"library": str(library), "platform": platform.wheel_tag, "notices": toolchain_notices(platform)}
    hatchling("wheel", MEDVOX_WHEEL_CONTENTS=json.dumps(contents))


def write_checksums() -> None:
    """In the form that `sha256sum --check` reads."""
    files = sorted(DIST.glob(f"medvox-{VERSION}[.-]*"))
    lines = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    (DIST / "SHA256SUMS").write_text("".join(lines), newline="\n")


def main(names: list[str]) -> None:
    known = [*PLATFORMS, "sdist"]
    if unknown := set(names).difference(known):
        raise SystemExit(f"{min(unknown)} is not one of {', '.join(known)}")
    DIST.mkdir(exist_ok=True)
    for name in names or known:
        if name == "sdist":
            hatchling("sdist")
        else:
            library = build(PLATFORMS[name])
            archive(PLATFORMS[name], library)
            wheel(PLATFORMS[name], library)
        write_checksums()


if __name__ == "__main__":
    main(sys.argv[1:])
