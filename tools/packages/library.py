"""Builds the shared library for a platform. Zig links it, since it brings each system's C library at any version."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from .platforms import GLIBC, MACOS, Platform

CHECKOUT = Path(__file__).resolve().parents[2]
BUILDS = CHECKOUT / "target" / "dist"


def _rust_root() -> Path:
    return Path(
        subprocess.run(["rustc", "--print=sysroot"], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    )


def _builders_folders() -> dict[str, str]:
    """Each with what stands for it in a panic's message. Of two that match, rustc takes the later."""
    cargo_home = os.environ.get("CARGO_HOME") or Path.home() / ".cargo"
    return {str(CHECKOUT): "medvox", str(cargo_home): "cargo", str(_rust_root()): "rust"}


def _environment(platform: Platform) -> dict[str, str]:
    remappings = [f"--remap-path-prefix={folder}={name}" for folder, name in _builders_folders().items()]
    return {
        **os.environ,
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(remappings),
        "CARGO_PROFILE_RELEASE_STRIP": "symbols",
        # One for each, since cargo would otherwise build its macros again whenever RUSTC_BOOTSTRAP changes.
        "CARGO_TARGET_DIR": str(BUILDS / platform.name),
        "CARGO_ZIGBUILD_CACHE_DIR": str(BUILDS / "zigbuild"),
        "CARGO_ZIGBUILD_PYTHON_PATH": sys.executable,
        "MACOSX_DEPLOYMENT_TARGET": MACOS,
        "MEDVOX_CUDA": "on" if platform.has_cuda else "off",
    }


def cargo_build(platform: Platform, *what: str) -> Path:
    """Returns the folder of the products."""
    target = platform.rust_target + f".{GLIBC}" * (platform.system == "linux")
    command, environment = ["cargo-zigbuild", "zigbuild", "--release", "--locked", *what], _environment(platform)
    if not (_rust_root() / "lib" / "rustlib" / platform.rust_target).is_dir():
        # conda-forge has no standard library for MinGW, so it is built from its source.
        command, environment = [*command, "-Zbuild-std=std,panic_unwind"], environment | {"RUSTC_BOOTSTRAP": "1"}
    subprocess.run([*command, f"--target={target}"], cwd=CHECKOUT, env=environment, check=True)
    return BUILDS / platform.name / platform.rust_target / "release"


def build(platform: Platform) -> Path:
    """The library, laid out for cmake/install.sh."""
    products, folder = cargo_build(platform, "--lib"), BUILDS / platform.name / "staged"
    for part in "bin", "lib":
        (folder / part).mkdir(parents=True, exist_ok=True)
    if platform.system == "windows":
        shutil.copy(products / "libmedvox.dll.a", folder / "lib" / "medvox.lib")  # in the form that MSVC links too
    library = Path(shutil.copy(products / platform.library_name(), folder / "bin"))
    for file in folder.glob("*/*"):
        for builders in _builders_folders():
            if os.fsencode(builders + os.sep) in file.read_bytes():
                raise SystemExit(f"{file} holds the builder's path {builders}")
    return library


def toolchain_notices(platform: Platform) -> dict[str, str]:
    """The licence files of the run-time code that Rust and Zig link in, by the names that they get in a package."""
    zig = Path(str(metadata.distribution("ziglang").locate_file("ziglang")))
    files = {
        "rust-standard-library.html": _rust_root() / "share/doc/rust/COPYRIGHT-library.html",
        "zig.txt": zig / "LICENSE",
        "llvm-libunwind.txt": zig / "lib/libunwind/LICENSE.TXT",
    }
    if platform.system == "windows":
        files["mingw-w64.txt"] = zig / "lib/libc/mingw/COPYING"
    if platform.system == "linux":
        files["glibc.txt"] = zig / "lib/libc/glibc/LICENSES"
    return {name: str(path) for name, path in files.items()}
