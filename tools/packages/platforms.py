"""The platforms that have packages."""

from __future__ import annotations

from typing import NamedTuple


class Platform(NamedTuple):
    #: As in the archive's name.
    name: str
    rust_target: str
    #: With the oldest system that is served.
    zig_target: str
    wheel_tag: str
    has_cuda: bool = True

    @property
    def system(self) -> str:
        return self.name.partition("-")[0]

    def library_name(self, stem: str = "medvox") -> str:
        return {"linux": f"lib{stem}.so", "macos": f"lib{stem}.dylib", "windows": f"{stem}.dll"}[self.system]


GLIBC, MACOS = "2.17", "13.0"

PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform(
            "linux-x86_64",
            "x86_64-unknown-linux-gnu",
            f"x86_64-linux-gnu.{GLIBC}",
            "manylinux_2_17_x86_64.manylinux2014_x86_64",
        ),
        Platform(
            "linux-aarch64",
            "aarch64-unknown-linux-gnu",
            f"aarch64-linux-gnu.{GLIBC}",
            "manylinux_2_17_aarch64.manylinux2014_aarch64",
        ),
        Platform("windows-x86_64", "x86_64-pc-windows-gnu", "x86_64-windows-gnu", "win_amd64"),
        Platform("macos-arm64", "aarch64-apple-darwin", f"aarch64-macos.{MACOS}", "macosx_13_0_arm64", has_cuda=False),
    )
}
