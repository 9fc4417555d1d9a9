"""Stored labels are not confused with colours, channels or grey edges, and named ones are matched by name."""

import json

import numpy as np
import pytest

import saved_scans as saved
from medvox import files
from saved_scans import block, failure, nibabel, nifti, png, said, scores, slicer, tifffile, two_blocks

Image = pytest.importorskip("PIL.Image")


def squares(first=1, second=2):
    array = np.zeros((24, 16, *np.shape(first)), np.uint8)
    array[10:19, 2:7], array[2:6, 10:13] = first, second
    return array


def disc():
    x, y = np.indices((256, 256))
    return ((x - 120) ** 2 + (y - 130) ** 2 < 90**2).astype(np.uint8) * 255


def by_name(table):
    return {row["name"]: row["dice"] for row in table}


@pytest.mark.parametrize("display", ["miniswhite", "palette"])
def test_tiff_labels_are_the_stored_numbers(tmp_path, display):
    colours = (
        {"colormap": np.random.default_rng(0).integers(0, 65535, (3, 256), np.uint16)} if display == "palette" else {}
    )
    tifffile.imwrite(tmp_path / "a.tif", squares().T, photometric=display, **colours)
    np.testing.assert_array_equal(files.read(tmp_path / "a.tif", labels=True).array, squares())


@pytest.mark.parametrize("argmax", [False, True])
def test_each_colour_is_a_label(tmp_path, argmax):
    ref = png(tmp_path / "ref.png", squares((255, 0, 0), (0, 0, 255)))
    pred = png(tmp_path / "pred.png", squares((255, 255, 255), (0, 0, 255)))
    table = files.compare(pred, ref, spacing=1, argmax=argmax).table
    assert by_name(table) == {"#ff0000": 0, "#0000ff": 1, "#ffffff": 0}


def test_masks_of_1_against_masks_of_255(tmp_path):
    paths = png(tmp_path / "pred.png", squares(1, 1)), png(tmp_path / "ref.png", squares(255, 255))
    assert "--region mask=1,255" in said(files.compare(*paths, spacing=1))
    joined = files.compare(*paths, spacing=1, regions={"mask": [1, 255]})
    assert (joined.table["dice"].tolist(), joined.warnings) == ([1], [])


def test_grey_edges_are_no_labels(tmp_path):
    smooth = np.asarray(Image.fromarray(disc()).resize((64, 64), Image.BOX))
    scan = files.read(png(tmp_path / "smooth.png", smooth), labels=True)
    np.testing.assert_array_equal(scan.array, (smooth > 127) * 255)
    assert "smoothed" in said(scan)

    Image.fromarray(disc().T).save(tmp_path / "mask.jpg", quality=90)
    scan = files.read(tmp_path / "mask.jpg", labels=True)
    np.testing.assert_array_equal(scan.array, disc())
    assert "lossy" in said(scan)

    Image.fromarray(disc() // 85).save(tmp_path / "labels.jpg")
    png(tmp_path / "red.png", smooth[..., None] * np.array([1, 0, 0], np.uint8))
    for name, cause in ("labels.jpg", "lossy"), ("red.png", "blended"):
        with pytest.raises(files.FileError, match=cause):
            files.read(tmp_path / name, labels=True)


def test_small_objects_and_thin_borders_stay_labels(tmp_path):
    dots = np.zeros((64, 64), np.uint8)
    dots[:40:2, :20:2], dots[50:, 50:] = np.arange(1, 201).reshape(20, 10), 201
    bordered = np.pad(np.pad(np.full((5, 5), 15, np.uint8), 1, constant_values=255), 2)
    for array in dots, bordered:
        scan = files.read(png(tmp_path / "a.png", array), labels=True)
        np.testing.assert_array_equal(scan.array, array)
        assert not scan.warnings


def test_alpha(tmp_path):
    image = squares((10, 20, 30, 200), (1, 2, 3, 0)) + np.array([5, 5, 5, 0], np.uint8)
    scan = files.read(png(tmp_path / "image.png", image))
    np.testing.assert_array_equal(scan.array, np.moveaxis(image, 2, 0))
    shape = png(tmp_path / "shape.png", squares((0, 0, 0, 255), (0, 0, 0, 255)))
    np.testing.assert_array_equal(files.read(shape, labels=True).array, squares(255, 255))


def test_a_png_of_16_bits_in_colour_keeps_them(tmp_path):
    image = squares((1, 2, 3), (4, 5, 6)).astype(np.uint16) * 300
    (tmp_path / "a.png").write_bytes(pytest.importorskip("imagecodecs").png_encode(image))
    np.testing.assert_array_equal(files.read(tmp_path / "a.png").array, image.T)


def test_grey_pictures_among_coloured_ones_have_three_channels(tmp_path):
    png(tmp_path / "a.png", squares((7, 7, 7), (9, 9, 9)))
    png(tmp_path / "b.png", squares(7, 9))
    assert [len(case.crop) for case in files.analyze(tmp_path).cases] == [1, 1]
    png(tmp_path / "c.png", squares((1, 2, 3), (4, 5, 6)))
    assert [case.crop["max"].tolist() for case in files.analyze(tmp_path).cases] == [[9] * 3, [9] * 3, [4, 5, 6]]


def test_a_channel_for_each_structure(tmp_path):
    masks = np.stack([two_blocks() > 0, two_blocks() == 2], -1).astype(np.uint8)
    ref, pred = nifti(tmp_path / "ref.nii", masks), nifti(tmp_path / "pred.nii", masks * np.array([0, 1], np.uint8))
    assert scores(pred, ref)["dice"].tolist() == [0, 1]
    assert "looks like a structure" in said(files.compare(pred, ref, argmax=True))
    with_background = nifti(tmp_path / "three.nii", np.concatenate([1 - masks[..., :1], masks], -1))
    assert scores(with_background, ref)["dice"].tolist() == [1, 1]


@pytest.mark.parametrize("options", [{}, {"labels": [1, 2], "tolerance": {1: 1, 2: 2}}])
def test_names_are_followed_across_cases(tmp_path, options):
    """The liver is always right and the tumour always missed, however each file numbers and spells them."""
    for case, (liver, tumour) in ("a", (1, 2)), ("b", (2, 1)), ("c", (7, 3)):
        slicer(
            tmp_path / f"ref/{case}.seg.nrrd", [two_blocks(liver, tumour)], [("liver", 0, liver), ("tumour", 0, tumour)]
        )
        slicer(tmp_path / f"pred/{case}.seg.nrrd", [block(tumour)], [("Tumour", 0, liver), ("Liver ", 0, tumour)])
        nifti(tmp_path / f"images/{case}.nii", two_blocks(100, 200))
    summary = files.compare(tmp_path / "pred", tmp_path / "ref", **options).summary
    assert [(row["label"], row["name"], row["cases"], row["dice"]) for row in summary] == [
        (1, "liver", 3, 1),
        (2, "tumour", 3, 0),
    ]
    stats = files.analyze(tmp_path / "images", tmp_path / "ref")
    assert stats.datastats["stats_summary"]["label_names"] == ["", "liver", "tumour"]
    assert [case.labels["mean"].tolist() for case in stats.cases] == [[0, 100, 200]] * 3


def test_different_names_of_one_value_are_different_structures(tmp_path):
    ref = slicer(tmp_path / "r.seg.nrrd", [two_blocks()], [("liver", 0, 1), ("kidney", 0, 2)])
    pred = slicer(tmp_path / "p.seg.nrrd", [two_blocks()], [("liver", 0, 1), ("spleen", 0, 2)])
    assert by_name(files.compare(pred, ref).table) == {"liver": 1, "kidney": 0, "spleen": 0}
    for names, warning in (("Segment_1", "Segment_2"), ""), (("Leber", "Niere"), "matched by value"):
        result = files.compare(slicer(pred, [two_blocks()], [(names[0], 0, 1), (names[1], 0, 2)]), ref)
        assert by_name(result.table) == {"liver": 1, "kidney": 1}
        assert warning in said(result) if warning else not result.warnings


def with_table(path, array, names):
    entries = "".join(f'<Label Key="{key}"><![CDATA[{name}]]></Label>' for key, name in names.items())
    xml = f'<?xml version="1.0"?> <CaretExtension><VolumeInformation><LabelTable>{entries}</LabelTable>'
    extension = nibabel.nifti1.Nifti1Extension(0, f"{xml}</VolumeInformation></CaretExtension>".encode())
    return nifti(path, array, change=lambda file: file.header.extensions.append(extension))


def test_the_label_table_of_a_nifti_file(tmp_path):
    unlisted = block(9, shift=4)
    ref = with_table(tmp_path / "ref.nii.gz", two_blocks(1, 2) + unlisted, {1: "spleen", 2: "liver"})
    pred = with_table(tmp_path / "pred.nii.gz", two_blocks(2, 1) + unlisted, {2: "spleen", 1: "liver"})
    assert by_name(files.compare(pred, ref).table) == {"spleen": 1, "liver": 1, "": 1}


def test_a_file_without_names_beside_one_with(tmp_path):
    ref = slicer(tmp_path / "r.seg.nrrd", [two_blocks(5, 3)], [("liver", 0, 5), ("tumour", 0, 3)])
    exported = nifti(tmp_path / "p.nii", two_blocks(1, 2))
    assert "Slicer's export" in said(files.compare(exported, ref))
    (tmp_path / "d.json").write_text(json.dumps({"labels": {"background": 0, "liver": 1, "tumour": 2}}))
    assert by_name(files.compare(exported, ref, dataset_json=tmp_path / "d.json").table) == {"liver": 1, "tumour": 1}


def test_an_empty_slicer_segmentation_is_a_miss(tmp_path):
    drawn = slicer(tmp_path / "a.seg.nrrd", [block()], [("tumour", 0, 1)])
    empty = slicer(tmp_path / "b.seg.nrrd", [np.zeros((1, 1, 1), np.uint8)], [("tumour", 0, 1)], np.eye(4))
    assert scores(empty, drawn)["status"].tolist() == ["pred_empty"]
    assert scores(drawn, empty)["status"].tolist() == ["ref_empty"]


def test_probabilities_need_argmax(tmp_path):
    soft = nifti(tmp_path / "soft.nii", np.stack([0.7 - 0.4 * block(), 0.3 + 0.4 * block()], -1))
    ref = nifti(tmp_path / "ref.nii", block())
    assert "--argmax" in failure(soft, ref)
    result = files.compare(soft, ref, argmax=True)
    assert (result.table["dice"].tolist(), result.warnings) == ([1], [])


def test_minus_one_is_not_foreground_for_patches(tmp_path):
    labels = np.zeros((8, 4, 4), np.int8)
    labels[:4], labels[5:7, 1:3, 1:3] = -1, 1
    paths = nifti(tmp_path / "image.nii", np.ones(labels.shape, np.float32)), nifti(tmp_path / "labels.nii", labels)
    index = files.patches(paths[0], 4, tmp_path / "out", labels=paths[1], min_foreground=0.1).index
    assert [(row["start_0"], row["foreground"]) for row in index] == [(4, 0.125)]


def test_label_maps_given_as_images_get_a_hint(tmp_path):
    _, ref, images = saved.folders(tmp_path)
    assert "looks like a label map" in said(files.analyze(ref))
    assert not files.analyze(images).warnings
