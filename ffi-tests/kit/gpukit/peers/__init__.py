"""The jobs as a skilled user of another library would write them."""

from collections.abc import Callable

from .cupy_peer import CupyPeer
from .monai_peer import MonaiPeer
from .peer import Peer, require_gpu
from .torch_peer import TorchPeer

__all__ = ["load", "require_gpu"]

_PEERS: dict[str, Callable[[bool], Peer]] = {
    "torch": TorchPeer,
    "CuPy": CupyPeer,
    "SciPy": CupyPeer,
    "MONAI": MonaiPeer,
}


def load(title: str, dry_run: bool) -> Peer:
    """In a dry run a peer works on the CPU, and NumPy with SciPy takes CuPy's place."""
    return _PEERS[title](dry_run)
