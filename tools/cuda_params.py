"""Writes the CUDA twins of the kernels' parameters: cuda_params.py CBINDGEN CLANG_FORMAT

Each `params.rs` under `src/gpu` becomes a header in `cuda/`. The header has the file's public structs, enums and
constants, and those that it takes from the model with `pub use`.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

SHARED = Path("src/gpu/params.rs")
SOURCES = sorted(SHARED.parent.rglob(SHARED.name))

CONFIG = """
language = "C++"
no_includes = true
sort_by = "None"
documentation_style = "c99"
layout.aligned_n = "alignas"
const.allow_static_const = false
export.item_types = ["constants", "enums", "structs"]
export.include = {names}
"""

# The names of cuda/common.cuh. CUDA's atomics and shuffles are not declared for uint64_t.
INTEGERS = {
    **{f"{sign}int{bits}_t": f"{sign or 'i'}{bits}" for sign in ("u", "") for bits in (8, 16, 32, 64)},
    "uintptr_t": "u64",
    "intptr_t": "i64",
}

# A public item at the top level of a formatted file, with its comments and attributes.
ITEM = re.compile(
    r"^(?:(?:///|#\[).*\n)*pub (?:const (?P<constant>\w+):[^=]*=[^;]*;|(?:struct|enum) (?P<type>\w+) \{\n(?:.*\n)*?\})",
    re.MULTILINE,
)
FROM_MODEL = re.compile(r"^pub use crate::(model[\w:]*)::\{?([\w, ]+)\}?;", re.MULTILINE)


def items(source: Path) -> dict[str, str]:
    return {found["constant"] or found["type"]: found[0] for found in ITEM.finditer(source.read_text())}


def model_items(source: Path) -> dict[str, str]:
    taken = {}
    for module, names in FROM_MODEL.findall(source.read_text()):
        path = Path("src", *module.split("::"))
        defined = items(path / "mod.rs" if path.is_dir() else path.with_suffix(".rs"))
        for name in names.split(", "):
            if name not in defined:
                sys.exit(f"{source}: {module} does not itself define {name}: name the module that does")
            taken[name] = defined[name]
    return taken


def declared_in(source: Path) -> dict[str, str]:
    return {**model_items(source), **items(source)}


def translate(cbindgen: str, declared: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        rust, config = Path(folder, "params.rs"), Path(folder, "cbindgen.toml")
        rust.write_text("\n".join(declared.values()))
        config.write_text(CONFIG.format(names=list(declared)))
        text = subprocess.check_output([cbindgen, "--quiet", "--config", config, rust], text=True)
    return re.sub(r"\w+_t\b", lambda found: INTEGERS.get(found[0], found[0]), text)


def header_of(source: Path) -> Path:
    return Path("cuda", "_".join(source.relative_to(SHARED.parent).parts)).with_suffix(".cuh")


def includes(source: Path, code: str) -> list[str]:
    """The shared header, and that of any module from which `source` takes a struct."""
    if source == SHARED:
        return ["common.cuh"]
    foreign = set(re.findall(r"\b[A-Z]\w+", re.sub(r"//.*", "", code))) - set(declared_in(source))
    needed = [other for other in SOURCES if other == SHARED or foreign & set(declared_in(other))]
    return [header_of(other).name for other in needed]


def write_header(cbindgen: str, clang_format: str, source: Path) -> None:
    # build.rs compares this checksum, so that kernels are never compiled against a stale header.
    checksum = zlib.crc32(source.read_text().encode())
    header, code = header_of(source), translate(cbindgen, declared_in(source))
    notice = f"// Generated from {source} (checksum {checksum:08x}).\n// Do not edit: run `make cuda-params`."
    included = "".join(f'#include "{name}"\n' for name in includes(source, code))
    header.write_text(f"{notice}\n#pragma once\n\n{included}\n{code}")
    subprocess.run([clang_format, "-i", header], check=True)


if __name__ == "__main__":
    for params in SOURCES:
        write_header(sys.argv[1], sys.argv[2], params)
