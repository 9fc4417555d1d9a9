"""Sliding-window inference. Whatever medvox does not speed up goes to MONAI's own code."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from monai import inferers
from monai.data.utils import compute_importance_map
from monai.utils.enums import BlendMode, PytorchPadMode
from monai.utils.misc import ensure_tuple, fall_back_tuple
from monai.utils.type_conversion import convert_to_dst_type

from .._errors import ArgumentError
from .._patches.grid import Grid
from .._patches.stitcher import Stitcher
from ._tensors import blank, is_readable, plain

Predictor = Callable[..., Any]

_BLENDS = {"constant": "mean", "gaussian": "monai"}


def _parts(first: int, count: int, windows: int) -> Iterator[tuple[int, range, slice]]:
    """A batch may span images. For each: its number, its windows, and their places in the batch."""
    for image in range(first // windows, (first + count - 1) // windows + 1):
        start, stop = max(first, image * windows), min(first + count, (image + 1) * windows)
        yield image, range(start - image * windows, stop - image * windows), slice(start - first, stop - first)


class _Slide:
    """The windows of a batch of images, in MONAI's order and batches."""

    def __init__(self, images: torch.Tensor, grid: Grid, batch_size: int) -> None:
        self.images, self.grid, self.batch_size = images, grid, batch_size
        self.firsts = range(0, len(images) * len(grid), batch_size)

    def windows(self, first: int) -> torch.Tensor:
        count = min(self.batch_size, self.firsts.stop - first)
        batch = blank((count, self.images.shape[1], *self.grid.patch), self.images.dtype, self.images.device)
        for image, indices, places in _parts(first, count, len(self.grid)):
            self.grid.extract(self.images[image], indices, batch[places])
        return batch

    def fits(self, prediction: Any, first: int) -> bool:
        """Whether it is one tensor that has a map of each window, on the images' device."""
        if not is_readable(prediction) or prediction.device != self.images.device:
            return False
        count = min(self.batch_size, self.firsts.stop - first)
        return bool(len(prediction) == count and tuple(prediction.shape[2:]) == self.grid.patch)

    def stitched(self, prediction: Any, predict: Predictor, blend: str, sigma: float) -> torch.Tensor:
        """`prediction` is that of the first batch."""
        result = blank((len(self.images), prediction.shape[1], *self.grid.shape), self.images.dtype, self.images.device)
        stitchers = [Stitcher(self.grid, result.shape[1], blend, out=image, sigma=sigma) for image in result]
        for first in self.firsts:
            if first and not self.fits(prediction := predict(self.windows(first)), first):
                raise ArgumentError(f"the predictor's result for window {first} is of another kind than its first")
            for image, indices, places in _parts(first, len(prediction), len(self.grid)):
                stitchers[image].add(plain("the prediction", prediction)[places])
                if indices.stop == len(self.grid):
                    stitchers[image].finish()
        return result


def _grid(inputs: Any, roi_size: Any, overlap: Any, padding_mode: str, cval: float) -> Grid | None:
    """None for images that medvox does not take, and for bad arguments, whose errors are MONAI's."""
    if not (is_readable(inputs) and 3 <= inputs.ndim <= 5 and inputs.dtype in (torch.float32, torch.float64)):
        return None
    try:
        shape = inputs.shape[2:]
        return Grid.windows(shape, fall_back_tuple(roi_size, shape), overlap, "monai", str(padding_mode), cval)
    except ValueError:
        return None


def _replaying(first: Any, predictor: Predictor) -> Predictor:
    """Gives the prediction that has been made already, so that no window is predicted twice."""
    waiting = [first]
    return lambda *args, **kwargs: waiting.pop() if waiting else predictor(*args, **kwargs)


def sliding_window_inference(
    inputs: torch.Tensor,
    roi_size: Sequence[int] | int,
    sw_batch_size: int,
    predictor: Predictor,
    overlap: Sequence[float] | float = 0.25,
    mode: BlendMode | str = BlendMode.CONSTANT,
    sigma_scale: Sequence[float] | float = 0.125,
    padding_mode: PytorchPadMode | str = PytorchPadMode.CONSTANT,
    cval: float = 0.0,
    sw_device: torch.device | str | None = None,
    device: torch.device | str | None = None,
    progress: bool = False,
    roi_weight_map: torch.Tensor | None = None,
    process_fn: Predictor | None = None,
    buffer_steps: int | None = None,
    buffer_dim: int = -1,
    with_coord: bool = False,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Runs `predictor` on the windows of `inputs`, of shape (B, C, *spatial), and blends its results, as MONAI does.

    docs/monai.md lists the options and the tensors that go to MONAI's own code.
    """
    grid, sigmas = _grid(inputs, roi_size, overlap, padding_mode, cval), set(ensure_tuple(sigma_scale))
    is_plain = not (progress or process_fn or buffer_steps or with_coord or "condition" in kwargs)
    if (
        grid is not None
        and is_plain
        and sw_batch_size > 0
        and str(mode) in _BLENDS
        and len(sigmas) == 1
        and all(not other or torch.empty(0, device=other).device == inputs.device for other in (sw_device, device))
        and (
            roi_weight_map is None
            or torch.equal(roi_weight_map.cpu(), compute_importance_map(grid.patch, mode, sigma_scale))
        )
    ):
        slide = _Slide(plain("inputs", inputs), grid, sw_batch_size)
        first = predictor(slide.windows(0), *args, **kwargs)
        if slide.fits(first, 0):
            result = slide.stitched(
                first, lambda windows: predictor(windows, *args, **kwargs), _BLENDS[str(mode)], *sigmas
            )
            return convert_to_dst_type(result, inputs)[0]
        predictor = _replaying(first, predictor)
    blending, placing = (overlap, mode, sigma_scale, padding_mode, cval), (sw_device, device, progress)
    others = roi_weight_map, process_fn, buffer_steps, buffer_dim, with_coord
    options: tuple[Any, ...] = (*blending, *placing, *others, *args)
    return inferers.sliding_window_inference(inputs, roi_size, sw_batch_size, predictor, *options, **kwargs)


class SlidingWindowInferer(inferers.SlidingWindowInferer):
    """`sliding_window_inference` with stored options."""

    def __call__(self, inputs: torch.Tensor, network: Predictor, *args: Any, **kwargs: Any) -> Any:
        if self.cpu_thresh is not None or kwargs.keys() & {"condition", "device", "buffer_steps", "buffer_dim"}:
            return super().__call__(inputs, network, *args, **kwargs)
        blending = self.overlap, self.mode, self.sigma_scale, self.padding_mode, self.cval
        placing = self.sw_device, self.device, self.progress
        others = self.roi_weight_map, None, self.buffer_steps, self.buffer_dim, self.with_coord
        options: tuple[Any, ...] = (*blending, *placing, *others, *args)
        return sliding_window_inference(inputs, self.roi_size, self.sw_batch_size, network, *options, **kwargs)
