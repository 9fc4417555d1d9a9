"""MONAI's kinds of array as plain tensors, and back."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from monai.data.meta_tensor import MetaTensor

from .._errors import ArgumentError
from .._native.arrays import TYPES


def plain(name: str, array: Any) -> torch.Tensor:
    """A tensor without metadata. It shares the array's memory wherever torch can."""
    if isinstance(array, torch.Tensor):
        return array.as_subclass(torch.Tensor)
    if not isinstance(array, np.ndarray):
        raise ArgumentError(f"{name} is a {type(array).__name__}, but must be a tensor or a NumPy array", "type")
    odd_strides = any(stride < 0 or stride % array.itemsize for stride in array.strides)
    if odd_strides or not (array.dtype.isnative and array.flags.writeable):
        array = array.astype(array.dtype.newbyteorder("="))
    return torch.from_numpy(array)


def blank(shape: Sequence[int], dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    """On the host NumPy allocates it, since that asks for huge pages. They are filled about twice as fast."""
    if device.type != "cpu":
        return torch.empty(shape, dtype=dtype, device=device)
    return torch.from_numpy(np.empty(math.prod(shape) * dtype.itemsize, np.uint8)).view(dtype).view(*shape)


def needs_gradients(tensor: torch.Tensor) -> bool:
    return tensor.requires_grad and torch.is_grad_enabled()


def is_readable(array: Any) -> bool:
    """Whether it is a tensor that medvox can take in place of MONAI, with nothing lost."""
    if not isinstance(array, torch.Tensor):
        return False
    tensor = array.as_subclass(torch.Tensor)
    is_supported = str(tensor.dtype).removeprefix("torch.") in TYPES and tensor.layout == torch.strided
    return is_supported and tensor.device.type in ("cpu", "cuda") and tensor.numel() > 0 and not needs_gradients(tensor)


def like(model: Any, tensor: torch.Tensor) -> Any:
    """`tensor` as `model`'s kind of array, with a copy of its metadata."""
    if isinstance(model, MetaTensor):
        return MetaTensor(tensor).copy_meta_from(model)
    return tensor.numpy() if isinstance(model, np.ndarray) else tensor


def moved(move: Callable[[torch.Tensor, Any], torch.Tensor], image: torch.Tensor, fill: Any) -> torch.Tensor:
    """`move(image, fill)`, for a `move` that only copies voxels and the fill. Gradients flow back through it."""
    result = move(image, fill)
    if not needs_gradients(image):
        return result
    sources = move(torch.arange(image.numel(), device=image.device).reshape(image.shape), -1)
    return torch.where(sources < 0, result, image.reshape(-1)[sources])
