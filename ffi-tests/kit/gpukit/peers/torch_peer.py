"""torch has no distance transform and no components. It finds surface distances by trying all pairs of points."""

from collections.abc import Sequence
from typing import Any

import medvox

from ..results import ARRAY, Array
from .array_peer import ArrayPeer
from .peer import Answer, Answers, imported, require_gpu

MOST_PAIRS = 2**28  # at once, which take 1 GiB


class TorchPeer(ArrayPeer):
    def __init__(self, dry_run: bool) -> None:
        super().__init__()
        self.xp, self._device = imported("torch"), "cpu" if dry_run else "cuda"
        if not dry_run:
            require_gpu(self.xp)

    def put(self, array: Array) -> Any:
        return self.xp.from_numpy(array).to(self._device)

    def get(self, array: Any) -> Array:
        host: Array = array.cpu().numpy()
        return host

    def zeros(self, shape: Sequence[int], dtype: str) -> Any:
        return self.xp.zeros(tuple(shape), dtype=getattr(self.xp, dtype), device=self._device)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(self.xp, dtype))

    def sorted(self, values: Any) -> Any:
        return values.sort().values

    def nearest(self, source: Any, target: Any, spacing: tuple[float, ...]) -> Any:
        """A float32 matrix product picks the nearest point, and the distance to it is then taken exactly."""
        torch = self.xp
        steps, lengths = torch.tensor([spacing, source.shape], dtype=torch.float64, device=self._device)
        points, targets = ((mask.nonzero() - lengths / 2) * steps for mask in (source, target))
        candidates = targets.float()
        squares = (candidates * candidates).sum(1)
        parts = points.float().split(max(MOST_PAIRS // len(targets), 1))
        chosen = torch.cat([torch.addmm(squares, part, candidates.T, alpha=-2).argmin(1) for part in parts])
        return (points - targets[chosen]).norm(dim=1)

    def extract(self, image: Any, grid: medvox.Grid) -> Answers:
        windows = image[0]
        for axis, (size, step) in enumerate(zip(grid.patch, grid.stride or (), strict=True)):
            windows = windows.unfold(axis, size, step)
        yield Answer({ARRAY: windows.contiguous()})
