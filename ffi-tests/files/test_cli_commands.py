"""The command: its arguments, streams, exit status and signals."""

import json
import os
import select
import signal
import subprocess
import sys

import numpy as np
import pytest

import medvox
from medvox import files
from medvox.cli import main
from saved_scans import SPACING, WORLD_COLUMNS, folders, label_map, nifti, rows

yaml = pytest.importorskip("yaml")
COMMAND = [sys.executable, "-m", "medvox"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line among the folders of three cases, and gives its status, stdout and stderr."""
    folders(tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--percentiles 0,99.5 --tolerance 1.5", {"percentiles": (0, 99.5), "tolerance": 1.5}),
        ("--labels 3,9 --tolerance 3=1,9=2 --empty 50", {"labels": (3, 9), "tolerance": {3: 1, 9: 2}, "empty": 50}),
        ("--convention itk --metric taxicab --ignore 2", {"convention": "itk", "metric": "taxicab", "ignore": 2}),
        ("--region a=1,2 --region b=3 --tolerance b=1", {"regions": {"a": [1, 2], "b": [3]}, "tolerance": {"b": 1}}),
        (
            "--surface elements --pooling pooled --percentile-rule step --threads 1 --device cpu",
            {"surface": "elements", "pooling": "pooled", "percentile_rule": "step"},
        ),
    ],
)
def test_piped_output_is_the_csv_of_the_array_function(flags, options, run):
    status, out, err = run(f"compare pred/case_1.nii.gz ref/case_1.nii.gz {flags}")
    maps = np.asfortranarray(label_map(101)), np.asfortranarray(label_map(1))  # as read, for the same last digit
    heading, *lines = medvox.compare(*maps, SPACING, **options).to_csv().splitlines()
    assert (status, err) == (0, "")
    without_world = [line.rsplit(",", len(WORLD_COLUMNS))[0] for line in out.splitlines()]
    assert without_world == [f"case,{heading}", *(f"case_1,{line}" for line in lines)]


def test_json_and_the_summary(run, tmp_path):
    status, out, err = run("compare pred ref -o s.json --summary labels.csv --statistic max")
    assert (status, out) == (0, "")
    assert "Max by label" in err
    written = json.loads((tmp_path / "s.json").read_text())
    assert written["rows"] == list(files.compare("pred", "ref").table)
    assert written == json.loads(run("compare pred ref --json --statistic max")[1])
    first = rows((tmp_path / "labels.csv").read_text())[0]
    assert float(first["hd"]) == max(row["hd"] for row in written["rows"] if row["label"] == 1)


def test_a_bad_case_gives_status_1(run, tmp_path):
    (tmp_path / "ref/case_1.nii.gz").write_bytes(b"junk")
    nifti(tmp_path / "ref/\x1b[2J.nii", label_map(0))
    for line in "compare pred ref -q", "analyze images ref", "patches images --labels ref --size 8 -o out":
        status, _, err = run(line)
        assert status == 1
        assert "case_1.nii.gz: it is not a NIfTI file" in err
        assert "partial result: 2 of 4 cases finished, 2 failed" in err
        assert "\x1b" not in err
    assert len(yaml.safe_load((tmp_path / "datastats.yaml").read_text())["stats_summary"]["failed_cases"]) == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "COMMAND"),
        ("compare pred nowhere", "nowhere does not exist"),
        ("compare pred ref/case_0.nii.gz", "two files or two folders"),
        ("compare . ref", "holds no NIfTI"),
        ("compare pred ref --spacing 1,-1,1", "spacing"),
        ("compare pred ref --spacing a", "not a list such as"),
        ("compare pred ref --percentiles 101", "101"),
        ("compare pred ref --tolerance liver=1", "liver"),
        ("compare pred ref --device cuda:99", "GPU"),
        ("compare pred ref -o pred", "it names a folder"),
        ("compare pred ref -o pred/case_0.nii.gz/s.csv", "cannot write"),
        ("analyze", "either images and labels, or a datalist"),
        ("analyze --datalist none.json", "none.json"),
        ("analyze images --histogram-bins 0", "histogram_bins"),
        ("patches images --size -4 -o out", "-4"),
        ("patches images --size 4 -o out --min-foreground 0.5", "needs labels"),
    ],
)
def test_a_run_that_cannot_start_gives_status_2(line, cause, run):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert cause in err


def test_analyze_and_patches_pass_their_options_on(run, tmp_path):
    entries = [{"ct": "images/case_0.nii.gz", "seg": "ref/case_0.nii.gz"}]
    (tmp_path / "list.json").write_text(json.dumps({"some": entries}))
    line = "analyze --datalist list.json --root . --key some --image-key ct --label-key seg -o d.yaml --components"
    assert run(f"{line} --histogram-bins 2 --histogram-range -1000,400 --ignore 2 --keep-first-axis")[0] == 0
    (case,) = yaml.safe_load((tmp_path / "d_by_case.yaml").read_text())["stats_by_cases"]
    assert case["image_histogram"][0]["bin_edges"] == [-1000, -300, 400]
    assert (case["label_stats"]["labels"], case["image_stats"]["cropped_shape"]) == ([0, 1, 3], [[14, 10, 9]])
    assert "ncomponents" in case["label_stats"]["label"][0]

    assert run("patches images/case_0.nii.gz --size 8,0,9 --overlap 0.5 --border shift -o out")[0] == 0
    assert [row["start_0"] for row in rows((tmp_path / "out/index.csv").read_text())] == ["0", "4", "6"]


def test_a_terminal_gets_a_progress_bar_and_a_table(tmp_path):
    ours, theirs = pytest.importorskip("pty").openpty()
    pytest.importorskip("termios").tcsetwinsize(theirs, (24, 100))
    subprocess.run([*COMMAND, "compare", *folders(tmp_path)[:2]], stdout=theirs, stderr=theirs, check=True)
    text = ""
    while "3 of 3 cases finished" not in text and select.select([ours], [], [], 5)[0]:
        text += os.read(ours, 1 << 16).decode(errors="replace")
    os.close(ours)
    os.close(theirs)
    assert "0/3" in text
    assert "case    label  status" in text
    assert "Mean by label" in text


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_saves_the_finished_cases(number, tmp_path):
    pred, ref, _ = folders(tmp_path, 4)
    # A header whose voxels are in a pipe holds the run at the third case.
    (pred / "case_2.nii.gz").unlink()
    header = "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 2 2\nencoding: gzip\ndata file: pipe\n\n"
    (pred / "case_2.nhdr").write_text(header.replace("gzip\n", "gzip\nline skip: 1\n"))
    os.mkfifo(pred / "pipe")
    line = [*COMMAND, "compare", pred, ref, "-o", tmp_path / "s.csv", "--workers", "1"]
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}  # a background job ignores it
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, **heeding) as process, (pred / "pipe").open("w"):
        process.send_signal(number)
        err = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "2 of 4 cases finished, 0 failed, 2 not run" in err
    assert "Traceback" not in err
    assert {row["case"] for row in rows((tmp_path / "s.csv").read_text())} == {"case_0", "case_1"}
    summary = json.loads((tmp_path / "s_summary.json").read_text())
    assert (summary["partial"], summary["interrupted"], summary["not_run"]) == (True, True, ["case_2", "case_3"])


def test_a_closed_pipe_is_no_error_message(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "compare", *folders(tmp_path, 1)[:2]], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("absent", "flags", "status", "message"),
    [
        (["nibabel"], [], 2, "(nibabel): pip install 'medvox[cli]'"),
        (["distributed"], ["--scheduler", "unused"], 2, "pip install 'medvox[dask]'"),
        (["torch", "monai", "isal"], [], 0, "1 of 1 case finished"),
    ],
)
def test_without_a_package(absent, flags, status, message, tmp_path):
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); from medvox.cli import main; sys.exit(main())"
    _, ref, images = folders(tmp_path, 1)
    line = [sys.executable, "-c", code, "analyze", images, ref, *flags]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status
    assert message in done.stderr
    assert "Traceback" not in done.stderr
