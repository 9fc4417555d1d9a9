"""The same values under different strides."""

import numpy as np


def stepped(array):
    wide = np.full([2 * n + 1 for n in array.shape], 7, array.dtype)
    view = wide[(slice(1, None, 2),) * array.ndim]
    view[...] = array
    return view


LAYOUTS = {
    "c": np.ascontiguousarray,
    "fortran": np.asfortranarray,
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "stepped": stepped,
    "rolled": lambda array: np.moveaxis(np.moveaxis(array, 0, -1).copy(), -1, 0),
}
