"""Keeps each patch's location, however patches are picked from a stack.

MONAI follows only ints and slices. Here a picking is done twice: to the voxels, and to the numbers of their patches.
"""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import torch
from monai.data.meta_tensor import MetaTensor
from monai.data.utils import decollate_batch, list_data_collate

from ._patch_meta import PER_PATCH, PatchMeta

#: The functions that pick or reorder, and do nothing else.
_PICKING = {"__getitem__", "index_select", "select", "narrow", "flip", "flipud", "roll", "repeat_interleave"}
_PICKING |= {"split", "chunk", "tensor_split", "split_with_sizes", "gather", "take_along_dim"}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return value.as_subclass(torch.Tensor) if isinstance(value, torch.Tensor) else value


def _monai_follows(func: Any, args: Any) -> bool:
    if func.__name__ != "__getitem__":
        return False
    first = args[1][0] if isinstance(args[1], tuple) and args[1] else args[1]
    return type(first) in (int, slice)


def _as_batch(stack: MetaTensor) -> MetaTensor | None:
    """MONAI no longer takes a stack for a batch once a DataLoader has collated it and it has been taken out again."""
    if stack.is_batch:
        return stack
    shapes = [getattr(stack.meta.get(key), "shape", ()) for key in PER_PATCH]
    if not all(len(shape) == 2 and shape[1:] == _plain(stack).shape[:1] for shape in shapes):
        return None
    batch = _with_attributes(_plain(stack), stack)
    batch.meta, batch.is_batch = PatchMeta(stack.meta | {key: np.asarray(stack.meta[key]) for key in PER_PATCH}), True
    return batch


def _with_attributes(voxels: torch.Tensor, model: MetaTensor) -> MetaTensor:
    result = voxels.as_subclass(MetaTensor)
    vars(result).update({name: copy.copy(value) for name, value in vars(model).items()})
    return result


def _patches_along_an_axis(owners: torch.Tensor) -> list[int] | None:
    """The patch of each index, along the first axis that has one for each."""
    if not owners.numel():
        return []
    for axis in range(owners.ndim):
        rows = owners.movedim(axis, 0).reshape(owners.shape[axis], -1)
        if (rows == rows[:, :1]).all():
            return rows[:, 0].tolist()
    return None


def _with_locations(stack: MetaTensor, picked: torch.Tensor, owners: torch.Tensor) -> MetaTensor:
    """The metadata is collated, as that of a slice is. Single voxels have none of their own."""
    if owners.numel() and not any(owners.stride()):
        patch: Any = stack[int(owners.min())]
        return _with_attributes(picked, patch)
    chosen = _patches_along_an_axis(owners)
    if chosen and (picked.ndim > 1 or len(chosen) <= len(stack)):
        if chosen == list(range(len(stack))):
            return _with_attributes(picked, stack)
        patches = decollate_batch(stack, detach=False)
        return _with_attributes(picked, list_data_collate([patches[number] for number in chosen]))
    result = _with_attributes(picked, stack)
    none = np.zeros((len(stack.meta["location"]), 0), np.int64)
    result.meta, result.is_batch = {**stack.meta, **dict.fromkeys(PER_PATCH, none)}, False
    return result


def torch_function(func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
    """Pickles of stacks name this function."""
    is_picking = getattr(func, "__name__", "") in _PICKING and args and isinstance(args[0], MetaTensor)
    stack = _as_batch(args[0]) if is_picking and "location" in args[0].meta else None
    if stack is None:
        return MetaTensor.__torch_function__(func, types, args, kwargs)
    if _monai_follows(func, args):
        return MetaTensor.__torch_function__(func, types, (stack, *args[1:]), kwargs)
    voxels, *others = _plain(tuple(args))
    options = {name: _plain(value) for name, value in (kwargs or {}).items()}
    numbers = torch.arange(len(voxels), dtype=torch.int32, device=voxels.device)
    numbers = numbers.as_strided(voxels.shape, (1, *[0] * (voxels.ndim - 1)))
    picked, owners = (func(each, *others, **options) for each in (voxels, numbers))
    if isinstance(picked, tuple):
        return tuple(_with_locations(stack, *part) for part in zip(picked, owners, strict=True))
    return _with_locations(stack, picked, owners)


def follow_pickings(stack: MetaTensor) -> None:
    """torch asks the tensor, not its class, so the stack stays a MetaTensor. MONAI hands attributes on to results."""
    vars(stack)["__torch_function__"] = torch_function
