"""Objects that carry a geometry or hold label maps, given to the functions of arrays."""

import numpy as np
import pytest

import medvox
from saved_scans import block, itk, nibabel, two_blocks

pytestmark = pytest.mark.filterwarnings("error")


def image(array, origin=(0, 0, 0)):
    result = itk.GetImageFromArray(array)
    result.SetSpacing((1, 1, 5))
    result.SetOrigin(origin)
    return result


@pytest.mark.parametrize(
    "call",
    [
        lambda labels, spacing: medvox.compare(labels, block(shift=1), spacing),
        lambda labels, spacing: medvox.label_stats(block(), labels, spacing),
        lambda labels, spacing: medvox.case_stats(labels, labels, spacing).labels,
        lambda labels, spacing: medvox.components(labels, spacing=spacing),
        lambda labels, spacing: medvox.distance_transform(labels, spacing).tolist(),
    ],
)
def test_a_simpleitk_image_warns_unless_its_spacing_is_given(call):
    assert call(image(block()), (5, 1, 1)) == call(block(), (5, 1, 1))
    for spacing in None, image(block()).GetSpacing():
        with pytest.warns(UserWarning, match=r"states the spacing \[5.0, 1.0, 1.0\]") as caught:
            call(image(block()), spacing)
        assert caught[0].filename == __file__


def test_images_that_lie_apart():
    with pytest.warns(UserWarning, match="different geometries"):
        medvox.compare(image(block()), image(block(), (0, 3, 0)), (5, 1, 1))


def test_a_nibabel_image_is_refused_with_advice():
    with pytest.raises(medvox.ArgumentError, match="pass its dataobj"):
        medvox.components(nibabel.Nifti1Image(block(), np.eye(4)))


def test_label_maps_are_not_taken_for_channels_in_silence():
    maps = two_blocks()[None, None]
    with pytest.raises(medvox.ArgumentError, match=r"\[:, 0\]"):
        medvox.compare(maps, maps, 1, batch=True)
    for stack in maps, maps.repeat(2, 1).astype(np.float32):
        with pytest.warns(UserWarning, match="values above 1"):
            medvox.compare(stack > 0, stack, 1, batch=True, channels=True)
    assert medvox.compare(maps > 0, maps // 2, 1, batch=True, channels=True)["ref_count"].tolist() == [8]
