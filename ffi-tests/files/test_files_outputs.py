"""Nothing is lost: no output replaces anything, all are saved or none, and a killed run goes on."""

import json
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import medvox
import saved_scans as saved
from medvox import files
from medvox.cli import main
from saved_scans import folders, nifti, rows, said

pytestmark = pytest.mark.filterwarnings("ignore:.*of the cases failed")


@pytest.fixture(autouse=True)
def _among_four_cases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders(tmp_path, 4)


def snapshot(folder="."):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare pred ref --dataset-json ds.json -o ds.json", "replace the input"),
        ("compare pred ref --dataset-json ds.json -o link.json", "replace the input"),
        ("compare pred ref -o dataset.json", "replace the input"),
        ("compare J/a.mhd J/a.mhd -o J/a.raw", "replace the input"),
        ("compare J ref -o J/a.raw", "replace the input"),
        ("analyze --datalist s_by_case.json -o s.json", "replace the input"),
        ("compare pred ref -o s.csv --report s_summary.json", "HTML, not .json"),
        ("compare pred ref -o a.csv --summary pred/../a.csv", "two outputs"),
        ("patches J --size 4 -o J", "could replace the input"),
        ("patches J/scan.nii.gz --size 4 -o J", "not in its index"),
        ("patches images --labels labels --size 4 -o .", "among the inputs"),
        ("compare pred ref -o out.xlsx", "CSV or JSON, not .xlsx"),
        ("analyze images -o out.csv", "YAML or JSON, not .csv"),
        ("compare pred ref -o new/", "names a folder"),
        ("compare pred ref --region a=1 --region a=2", "given twice"),
        ("compare pred ref --resume", "needs an output"),
    ],
)
def test_what_is_refused_changes_nothing(line, cause, capsys):
    for name in "ds.json", "dataset.json", "s_by_case.json":
        Path(name).write_text(json.dumps({"labels": {"a": 1}, "training": ["images/case_0.nii.gz"]}))
    Path("link.json").symlink_to("ds.json")
    Path("labels").symlink_to("ref")
    saved.with_itk(Path("J/a.mhd"), saved.block())
    for name in "scan", "scan_00001":
        nifti(Path(f"J/{name}.nii.gz"), saved.block())
    before = snapshot()
    assert main(line.split()) == 2
    assert cause in capsys.readouterr().err
    assert snapshot() == before


def test_a_tolerance_that_fits_no_label_is_warned_of():
    text = said(files.compare("pred", "ref", tolerance={1: 1, 2: 1, 9: 1}))
    assert "the labels 9, which no case holds" in text
    assert "the labels 3 have no tolerance" in text


RUNS = {
    "compare": lambda out, **more: files.compare(
        "pred", "ref", f"{out}/s.csv", summary=f"{out}/by_label.csv", report=f"{out}/s.html", **more
    ),
    "analyze": lambda out, **more: files.analyze("images", "ref", f"{out}/d.yaml", report=f"{out}/d.html", **more),
    "patches": lambda out, **more: files.patches("images", 9, out, labels="ref", **more),
}


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("function", ["fsync", "replace"])
def test_a_failure_while_saving_leaves_all_the_old_outputs(name, function, monkeypatch):
    RUNS[name]("out")
    before, calls, real = snapshot("out"), iter(range(1000)), getattr(os, function)

    def fails_the_second_time(*arguments):
        if next(calls) == 1:
            raise OSError(28, "No space left on device")
        return real(*arguments)

    nifti(Path("ref/case_0.nii.gz"), saved.block())
    monkeypatch.setattr(os, function, fails_the_second_time)
    with pytest.raises(files.FileError, match="No space left"):
        RUNS[name]("out")
    assert snapshot("out") == before


@pytest.mark.parametrize("name", RUNS)
def test_every_output_shows_that_it_is_partial(name):
    RUNS[name]("whole")
    assert not any(b"partial" in text for path, text in snapshot("whole").items() if path.endswith(".csv"))
    Path("ref/case_1.nii.gz").write_bytes(b"junk")
    RUNS[name]("out")
    marks = {
        ".csv": b",3 of 4 cases",
        ".json": b'"partial": true',
        ".yaml": b"partial: true",
        ".html": b"Partial result",
    }
    texts = {path: text for path, text in snapshot("out").items() if not path.endswith(".gz")}
    assert len(texts) > 1
    for path, text in texts.items():
        assert marks[Path(path).suffix] in text, path


def test_earlier_patches_are_replaced_refused_or_cleared():
    files.patches("images", 8, "out", labels="ref")
    Path("out/mine_00000.nii.gz").write_text("mine")
    before = snapshot("out")
    files.patches("images", 8, "out", labels="ref")
    for images, size, more in ("images", 12, {"labels": "ref"}), ("images", 8, {}), ("images/case_0.nii.gz", 8, {}):
        with pytest.raises(files.FileError, match=r"stale.*--overwrite"):
            files.patches(images, size, "out", **more)
    assert snapshot("out") == before
    index = files.patches("images", 12, "out", overwrite=True).index
    assert snapshot("out").keys() == {*index["image"], "index.csv", "index_summary.json", "mine_00000.nii.gz"}


def test_the_index_leads_to_a_case_named_like_a_formula():
    nifti(Path("-left.nii"), saved.block())
    for _ in range(2):
        files.patches("-left.nii", 0, "out", labels="-left.nii")
    (row,) = rows(Path("out/index.csv").read_text())
    assert (row["image"], row["labels"]) == ("./-left_00000.nii.gz", "labels/-left_00000.nii.gz")
    assert {"-left_00000.nii.gz", row["labels"]} < snapshot("out").keys()


class Counting(ThreadPoolExecutor):
    count = 0

    def submit(self, *arguments):
        self.count += 1
        return super().submit(*arguments)


STOPPED = """
import os, sys
sys.path.insert(0, sys.argv[1])
from medvox.files.runs._journal import Journal
from test_files_outputs import RUNS
add, added = Journal.add, []
def add_two(*arguments):
    if len(added) == 2 and not hasattr(Journal, "stopped"):
        Journal.stopped = True
        os.kill(os.getpid(), int(sys.argv[3]))
    if not hasattr(Journal, "stopped"):
        added.append(add(*arguments))
Journal.add = add_two
RUNS[sys.argv[2]]("out", workers=1)
"""


def stopped_after_two_cases(name, number=signal.SIGKILL):
    line = [sys.executable, "-c", STOPPED, str(Path(__file__).parent), name, str(int(number))]
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}  # a background job ignores it
    assert subprocess.run(line, capture_output=True, check=False, **heeding).returncode != 0


@pytest.mark.parametrize("name", RUNS)
def test_a_killed_run_goes_on(name):
    stopped_after_two_cases(name)
    (journal,) = (path for path in Path("out").glob(".*.resume") if path.is_file())
    journal.write_bytes(journal.read_bytes() + b'{"key": "cut o')
    with Counting(1) as executor:
        RUNS[name]("out", resume=True, executor=executor)
    RUNS[name]("whole")
    assert (executor.count, snapshot("out")) == (2, snapshot("whole"))


def test_interrupted_patches_go_on():
    stopped_after_two_cases("patches", signal.SIGINT)
    assert json.loads(Path("out/index_summary.json").read_text())["n_cases"] == 2
    with Counting(1) as executor:
        RUNS["patches"]("out", resume=True, executor=executor)
    RUNS["patches"]("whole")
    assert (executor.count, snapshot("out")) == (2, snapshot("whole"))


@pytest.mark.parametrize(("options", "count"), [({}, 3), ({"percentiles": [50]}, 4)])
def test_what_has_changed_is_run_again(options, count):
    stopped_after_two_cases("compare")
    nifti(Path("pred/case_0.nii.gz"), saved.block())
    with Counting(1) as executor:
        result = RUNS["compare"]("out", resume=True, executor=executor, **options)
    assert (executor.count, result.table) == (count, files.compare("pred", "ref", **options).table)
    assert ("other options" in said(result)) == bool(options)


def test_the_cases_of_an_analysis_stay_whole_off_the_heap():
    rng = np.random.default_rng(0)
    for case in range(40):
        nifti(Path(f"floats/{case}.nii"), rng.random((48, 48, 48), np.float32))
        nifti(Path(f"ones/{case}.nii"), np.ones((48, 48, 48), np.uint8))
    result = files.analyze("floats", "ones", "d.json")
    assert json.loads(Path("d_by_case.json").read_text()) == result.datastats
    for cases in result.cases, pickle.loads(pickle.dumps(result)).cases:
        assert medvox.Summary(cases).to_bytes() == result.summary.to_bytes()
    assert all(callable(case._source) for case in result.cases)
