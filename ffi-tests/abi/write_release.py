"""Writes a release's pickles, stored cases and Python signatures: `write_release.py FOLDER`.

Run it with that release's package and library, and with a GPU or the stand-in driver.
"""

import json
import os
import pickle
import sys
import tempfile
from pathlib import Path

import samples
import samples_monai
import signatures

import medvox

PROTOCOL = 4


def write_record(file, record):
    """A line for each entry."""
    lines = (f"{json.dumps(key)}: {json.dumps(record[key])}" for key in sorted(record))
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_group(release, group, source, *modules):
    folder = release / group
    folder.mkdir(parents=True)  # A release is written once.
    for name, make in source.SAMPLES.items():
        thing = make()
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing, PROTOCOL))
        (folder / f"{name}.json").write_text(json.dumps(source.observe(thing)) + "\n")
    named = {f"{module.__name__}.{name}": getattr(module, name) for module in modules for name in module.__all__}
    callables = {path: thing for path, thing in named.items() if callable(thing)}
    (release / f"{group}-names.pickle").write_bytes(pickle.dumps(callables, PROTOCOL))
    write_record(release / f"{group}-signatures.json", signatures.describe(*(module.__name__ for module in modules)))


def main(release):
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        samples.write_scans()
        write_group(release, "python", samples, medvox, medvox.files)
        write_group(release, "monai", samples_monai, medvox.monai)
    for name in "case", "summary":
        (release / f"{name}.bin").write_bytes(samples.SAMPLES[name]().to_bytes())
    write_record(release / "command.json", signatures.describe_command(signatures.command_parser()))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
