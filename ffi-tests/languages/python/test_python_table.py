"""Tables: printing, conversions, comparison and pickling."""

import csv
import io
import json
import pickle

import numpy as np
import pytest

from medvox import ArgumentError, Table, compare
from medvox._table import read_table, write_table

SCORES = Table(
    {
        "label": [-3, 2**62 + 1, 7, 8],
        "status": ["ok", "pred_empty", 'a,"b"\nc', "é"],
        "hd": [0.1 + 0.2, np.inf, np.nan, -np.inf],
    }
)
EMPTY = Table({name: SCORES[name][:0] for name in SCORES.columns})


@pytest.mark.parametrize("table", [SCORES, EMPTY, Table({})])
def test_it_survives_c_and_pickling(table):
    for same in read_table(write_table(table)), pickle.loads(pickle.dumps(table)), Table(table.to_dict()):
        assert same == table
        assert [same[name].dtype.kind for name in same.columns] == [table[name].dtype.kind for name in table.columns]


def test_any_difference_makes_tables_unequal():
    columns = SCORES.to_dict()
    changed = [{**columns, "hd": np.nan_to_num(columns["hd"])}, {**columns, "hd": columns["status"]}]
    for other in *changed, dict(reversed(columns.items())), {"label": columns["label"]}, EMPTY.to_dict():
        assert Table(other) != SCORES
    assert columns != SCORES


def test_bad_columns():
    with pytest.raises(ArgumentError, match="one length"):
        Table({"a": [1], "b": [1, 2]})
    with pytest.raises(KeyError, match="label, status, hd"):
        SCORES["hd95"]


def test_it_prints_aligned(monkeypatch):
    table = Table({"label": [1, 20], "status": ["ok", "pred_empty"], "hd": [1 / 3, np.inf], "volume": [2.0, 1234567.8]})
    monkeypatch.setenv("COLUMNS", "80")
    assert repr(table).splitlines() == [
        "label  status            hd   volume",
        "    1  ok          0.333333        2",
        "   20  pred_empty       inf  1234568",
        "[2 rows, 4 columns]",
    ]
    monkeypatch.setenv("COLUMNS", "30")
    assert repr(table).splitlines()[3:7] == ["", "label   volume", "    1        2", "   20  1234568"]


def test_long_and_empty_tables_print():
    lines = repr(Table({"label": np.arange(1000)})).split()
    assert lines[10:13] == ["9", "...", "990"] and len(lines) < 30
    assert repr(EMPTY) == "label  status  hd\n[0 rows, 3 columns]"
    assert repr(Table({})) == "[0 rows, 0 columns]"


def test_csv_keeps_every_value(tmp_path):
    text = SCORES.to_csv(tmp_path / "scores.csv")
    assert (tmp_path / "scores.csv").read_bytes() == text.encode()
    heading, *rows = csv.reader(io.StringIO(text))
    columns = zip(heading, (int, str, float), zip(*rows, strict=True), strict=True)
    assert Table({name: [kind(cell) for cell in cells] for name, kind, cells in columns}) == SCORES
    assert EMPTY.to_csv() == "label,status,hd\n"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1"])
def test_csv_text_is_never_a_formula(text):
    rows = list(csv.reader(io.StringIO(Table({text: [text], "number": [-1]}).to_csv(), newline="")))
    assert rows == [["'" + text, "number"], ["'" + text, "-1"]]


def test_csv_text_stays_whole_where_semicolons_separate():
    assert list(csv.reader(io.StringIO(Table({"case": ["a;=1"]}).to_csv()), delimiter=";")) == [["case"], ["a;=1"]]


def test_floats_are_spelled_as_python_spells_them():
    random = np.random.default_rng(0)
    any_bits = random.integers(0, 2**64, 3000, np.uint64).view(np.float64)
    # Short binary fractions are the ties between two shortest spellings.
    ties = random.integers(1, 2**24, 3000) * 2.0 ** random.integers(-40, 40, 3000)
    values = [*any_bits.tolist(), *ties.tolist(), *(2.0**power for power in range(-1074, 1024))]
    assert Table({"x": values}).to_csv().split()[1:] == list(map(repr, values))
    shown = [value for value in values[::40] if not 1e6 <= abs(value) < 1e12][-100:]
    assert repr(Table({"x": shown})).split()[1:-4] == [f"{value:.6g}" for value in shown]


def test_columns_that_c_cannot_hold_are_written_too():
    table = Table(
        {"id": np.array([2**64 - 1, 1], np.uint64), "is": [True, False], "or": [-1.5, "-x"], "odd": [-1.5, None]}
    )
    assert table.to_csv() == "id,is,or,odd\n18446744073709551615,True,'-1.5,-1.5\n1,False,'-x,None\n"
    assert Table({"case": ["a\0b\udcff"]}).to_csv() == "case\na\\x00b\\udcff\n"


@pytest.mark.parametrize("text", ["\x1b[2J", "it's\n", "'\"\\\t", "a\u202eb", "\xa0", "\U000e0001e\u0301"])
def test_control_characters_are_shown_and_not_obeyed(text):
    assert repr(Table({"case": [text]})).splitlines()[1] == repr(text)


def test_json_is_valid_and_keeps_inf_apart_from_nan(tmp_path):
    SCORES.to_json(tmp_path / "scores.json")
    rows = json.loads((tmp_path / "scores.json").read_text(), parse_constant=pytest.fail)
    assert [row["hd"] for row in rows] == [0.1 + 0.2, "Infinity", "NaN", "-Infinity"]
    assert [(row["label"], row["status"]) for row in rows] == [(row["label"], row["status"]) for row in SCORES]
    assert json.loads(EMPTY.to_json()) == []


@pytest.mark.framework("pandas")
def test_pandas():
    frame = SCORES.to_pandas()
    assert Table({name: frame[name].tolist() for name in frame.columns}) == SCORES
    assert (frame["label"].dtype, frame["hd"].dtype) == (np.int64, np.float64)


def test_rows_are_picked_by_a_mask_a_slice_or_numbers():
    ref = np.array([[1, 2, 3, 0]])
    table = compare(np.array([[1, 0, 3, 2]]), ref, 1)
    assert table[table["dice"] > 0] == table[::2] == table[[0, -1]]
    assert (table[1:]["label"].tolist(), table[1:].role("dice"), len(table[[]])) == ([2, 3], "score", 0)
    assert table[-1] == table[np.int64(2)] == list(table)[2]
    with pytest.raises(IndexError):
        table[[True, False]]
    with pytest.raises(KeyError, match="a column's name, or rows"):
        table[["dice", "hd"]]
