"""Connected components against brute force, on both back ends."""

import numpy as np
import pytest

import medvox
from components_oracle import assert_table, columns, component_map
from layouts import LAYOUTS

CONNECTIVITIES = {2: (4, 8), 3: (6, 18, 26)}
INTEGERS = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]


def noise(shape, labels=2, share=0.5, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.integers(1, labels + 1, shape) * (rng.random(shape) < share)).astype(np.uint8)


def blobs(shape, size=4):
    """Cubes of three labels, with noise sprinkled over them."""
    coarse = noise([n // size + 1 for n in shape], 3)
    cubes = coarse[np.ix_(*(np.arange(n) // size for n in shape))]
    return np.where(noise(shape, 1, 0.05, seed=1), noise(shape, 3, seed=2), cubes)


def serpent(shape):
    """One path that runs to and fro along the first axis."""
    labels = np.zeros(shape, np.uint8)
    labels[:, ::2] = labels[-1, 1::4] = labels[0, 3::4] = 1
    return labels


CASES = {
    "one voxel": np.ones((1, 1, 1), np.uint8),
    "nothing": np.zeros((3, 4, 5), np.uint8),
    "everything": np.full((3, 5, 200), 9, np.uint8),
    "sparse noise": noise((11, 12, 70), 1, 0.1),
    "dense noise": noise((11, 12, 70), 1, 0.35),
    "three labels": noise((9, 13, 67), 3, 0.7),
    "blobs": blobs((14, 17, 131)),
    "checkers": (np.indices((6, 7, 8)).sum(0) % 2).astype(np.uint8),
    "shells": (np.abs(np.indices((15, 15, 15)) - 7).max(0) % 2).astype(np.uint8),
    "slice 0": noise((1, 20, 30)),
    "slice 1": noise((20, 1, 30)),
    "slice 2": noise((20, 30, 1)),
    "2d noise": noise((60, 129), 1),
    "2d blobs": blobs((50, 260), 7),
    "2d serpent": serpent((40, 90)),
    "2d column": noise((300, 1)),
    "2d long rows": blobs((3, 4200), 90),
}


def check(backend, labels, layouts=("c",), map_type=np.int32, threads=None, **options):
    numbers = component_map(labels, **options)
    expected = columns(labels, numbers)
    for layout in layouts:
        placed = backend.put(LAYOUTS[layout](labels))
        out = backend.put(LAYOUTS[layout](np.full(labels.shape, 99, map_type)))
        assert_table(medvox.components(placed, **options, threads=threads, out=out), expected)
        np.testing.assert_array_equal(backend.get(out), numbers)
    assert_table(medvox.components(placed, **options, threads=threads), expected)


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_each_connectivity_and_layout_matches_brute_force(backend, name, background):
    for connectivity in CONNECTIVITIES[CASES[name].ndim]:
        check(backend, CASES[name], LAYOUTS, connectivity=connectivity, background=background)


@pytest.mark.parametrize(
    ("labels", "connectivity"),
    [
        (noise((90, 60, 60), 1, 0.1), 26),
        (noise((90, 60, 60), 1, 0.15), 18),
        (noise((3, 330, 330), 1, 0.35), 6),
        (blobs((70, 70, 70)), 26),
        (noise((600, 500), 1, 0.4), 8),
        (serpent((600, 500)), 4),
    ],
)
def test_components_continue_across_slabs_and_blocks(backend, labels, connectivity):
    check(backend, labels, ("c", "fortran"), connectivity=connectivity, threads=3)


def test_the_thread_count_changes_nothing():
    labels = blobs((150, 100, 100))
    alone = medvox.components(labels, background=True, threads=1)
    for threads in (2, 7, 32):
        table = medvox.components(labels, background=True, threads=threads)
        assert_table(table, {name: alone[name] for name in alone.columns})


def test_rows_of_every_length_near_a_block_or_piece(backend):
    for width in (2, 3, 15, 16, 17, 31, 32, 33, 63, 64, 65, 66, 127, 128, 129, 2047, 2048, 2049, 2050, 4097):
        check(backend, noise((3, width), seed=width), ("c", "stepped"))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64"])
def test_rows_that_start_at_any_address(backend, dtype):
    labels = blobs((3, 4, 57)).astype(dtype)
    for start in range(5):
        wider = np.full((3, 4, 65), 2, dtype)
        wider[..., start : start + 57] = labels
        table = medvox.components(backend.put(wider[..., start : start + 57]), background=True)
        assert_table(table, columns(labels, component_map(labels, background=True)))


def test_long_runs_that_touch_at_one_voxel(backend):
    for contact in (0, 37, 64, 150, 299):
        labels = np.zeros((5, 300), np.uint8)
        labels[::2] = labels[1, contact] = 1
        check(backend, labels, connectivity=4)


@pytest.mark.parametrize(("connectivity", "count"), [(6, 3), (18, 2), (26, 1), (None, 1)])
def test_faces_edges_and_corners(backend, connectivity, count):
    labels = np.zeros((3, 3, 3), np.uint8)
    labels[0, 0, 0] = labels[0, 1, 1] = labels[1, 2, 2] = 5
    assert len(medvox.components(backend.put(labels), connectivity)) == count


def test_a_row_states_label_size_and_box(backend):
    labels = np.zeros((4, 6), np.int32)
    labels[1:3, 2:5], labels[3, 0] = 65539, -3
    table = medvox.components(backend.put(labels), spacing=(0.5, 3))
    assert table.columns == ["label", "component", "count", "volume", "start_0", "start_1", "stop_0", "stop_1"]
    assert [list(row.values()) for row in table] == [[65539, 1, 6, 9.0, 1, 2, 3, 5], [-3, 2, 1, 1.5, 3, 0, 4, 1]]


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, "float16", "float32", "float64"])
def test_every_label_type_with_its_extremes(backend, dtype):
    if dtype in INTEGERS:
        most = min(np.iinfo(dtype).max, 2**63 - 1)
        ids = [0, np.iinfo(dtype).min or 1, most, most - 1]
    else:
        ids = [0, -3, 2048, 1]
    check(backend, np.array(ids, dtype)[blobs((5, 6, 150))], ("c", "stepped"), background=True)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_negative_zero_is_zero(backend, dtype):
    labels = np.array([0.0, -0.0, 1.0], dtype)[noise((6, 7, 80))]
    check(backend, labels, connectivity=6, background=True)
    check(backend, labels, connectivity=6)


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("ignore", [0, 2, 258, -1])
def test_the_ignored_label_has_no_components(backend, ignore, background):
    check(backend, CASES["blobs"], ignore=ignore, background=background)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_the_map_takes_any_integer_type(backend, dtype):
    check(backend, noise((5, 6, 7)), map_type=dtype)


def test_the_map_has_strides_of_its_own(backend):
    labels = CASES["blobs"]
    for layout in LAYOUTS.values():
        out = backend.put(layout(np.full(labels.shape, 99, np.uint16)))
        medvox.components(backend.put(labels), out=out)
        np.testing.assert_array_equal(backend.get(out), component_map(labels))


@pytest.mark.parametrize(("dtype", "most"), [("int8", 127), ("uint8", 255)])
def test_a_map_too_narrow_is_refused_and_left_alone(backend, dtype, most):
    labels = np.arange(1, most + 2).reshape(2, -1)
    out = backend.put(np.full(labels.shape, 9, dtype))
    with pytest.raises(medvox.ArgumentError, match=f"{dtype}, too narrow for {most + 1} components"):
        medvox.components(backend.put(labels), out=out)
    assert (backend.get(out) == 9).all()
    check(backend, labels - 1, map_type=dtype)


@pytest.mark.parametrize("shape", [(0, 4), (4, 0), (0, 3, 3), (3, 0, 3), (3, 3, 0)])
def test_an_empty_array_gives_columns_without_rows(backend, shape):
    labels, out = (backend.put(np.zeros(shape, np.uint8)) for _ in range(2))
    table = medvox.components(labels, background=True, out=out)
    assert (len(table), len(table.columns)) == (0, 4 + 2 * len(shape))


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_an_axis_above_65535(backend, axis):
    labels = np.zeros((70_000, 2, 2), np.uint8)
    labels[:69_000, 0, 0] = labels[69_500:, 1, 1] = 1
    check(backend, np.moveaxis(labels, 0, axis))


@pytest.mark.parametrize("value", [0.5, np.nan, np.inf, 1e30, np.uint64(2**63)])
@pytest.mark.parametrize("position", [(0, 0), (2, 70), (3, 99)])
def test_a_value_that_is_no_label_is_named(backend, value, position):
    labels = np.ones((4, 100), type(value))
    labels[position] = value
    with pytest.raises(medvox.ArgumentError, match=r"labels holds (0\.5|NaN|inf|10{30}|9223372036854775808),"):
        medvox.components(backend.put(labels))


@pytest.mark.parametrize(
    ("shape", "arguments", "message"),
    [
        ((4,), {}, r"labels has shape \(4,\)"),
        ((1, 4, 4, 4), {}, "must be 2D or 3D"),
        ((4, 4), {"connectivity": 6}, "connectivity is 6, but in 2D"),
        ((4, 4, 4), {"connectivity": 8}, "connectivity is 8, but in 3D"),
        ((4, 4), {"connectivity": 0}, "connectivity is 0"),
        ((4, 4), {"connectivity": 2**32 + 4}, "connectivity is 4294967300"),
        ((4, 4), {"ignore": 1.5}, "ignore is 1.5"),
        ((4, 4), {"spacing": (1, 0)}, r"spacing\[1\] is 0"),
        ((4, 4), {"out": np.zeros((4, 5), np.int32)}, r"has shape \[4, 5\]"),
        ((4, 4), {"out": np.zeros((4, 4), np.float32)}, "float32, but must have an integer type"),
    ],
)
def test_bad_arguments_are_named(shape, arguments, message):
    with pytest.raises(medvox.ArgumentError, match=message):
        medvox.components(np.ones(shape, np.uint8), **arguments)


def test_a_map_that_overlaps_the_labels_is_refused():
    labels = np.ones((4, 4), np.int32)
    with pytest.raises(medvox.ArgumentError, match="overlaps labels"):
        medvox.components(labels, out=labels)
