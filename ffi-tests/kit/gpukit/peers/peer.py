"""What all peers share.

A peer has a method for each kind of job that it can do. The method takes the job's arrays and settings, and yields
its answers one by one, so that a slow peer can be stopped between two labels and still be checked.
"""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from ..events import Mismatch, Skip
from ..jobs import Job
from ..results import ARRAY, Array, Columns, columns, unequal

# Peers work in float32, and add in any order.
RELATIVE, ABSOLUTE = 1e-4, 5e-3


def imported(name: str) -> Any:
    try:
        module: ModuleType = importlib.import_module(name)
    except ImportError as error:
        missing = isinstance(error, ModuleNotFoundError) and error.name
        raise Skip(f"{error.name} is not installed" if missing else f"{name} cannot be imported: {error}") from None
    return module


def require_gpu(torch: Any) -> None:
    if not torch.cuda.is_available():
        raise Skip("torch finds no GPU")
    torch.cuda.init()


@dataclass
class Answer:
    values: Mapping[str, Any]  # by the name of medvox's column
    rows: Mapping[str, int] = field(default_factory=dict)  # the keys of the rows that it is about; by default all

    def is_whole(self) -> bool:
        return ARRAY in self.values


Answers = Iterator[Answer]


@dataclass
class Attempt:
    answers: Callable[[], Answers]
    want: Columns
    get: Callable[[Any], Array]

    def check(self, answers: Sequence[Answer]) -> None:
        for answer in answers:
            rows = np.all([self.want[key] == value for key, value in answer.rows.items()], axis=0)
            for column, value in answer.values.items():
                want = self.want[column][rows] if answer.rows else self.want[column]
                got = np.asarray(value) if isinstance(value, float | int | list) else self.get(value)
                if fault := unequal(got.reshape(-1), want.reshape(-1), RELATIVE, ABSOLUTE):
                    raise Mismatch(f"not as medvox's: {column} {fault} {dict(answer.rows) or ''}")


class Peer(ABC):
    def __init__(self) -> None:
        self.labels: list[int] = []

    @abstractmethod
    def put(self, array: Array) -> Any:
        """A copy on the device."""

    @abstractmethod
    def get(self, array: Any) -> Array:
        """A copy on the host."""

    def note(self, job: Job) -> str:
        """Whatever a reader must know to compare its time, once it has done the job."""
        return ""

    def prepare(self, job: Job) -> Attempt:
        """A peer is told which labels there are, which medvox has to find out."""
        method = getattr(self, job.kind, None)
        if method is None:
            raise Skip("the peer has no such operation on the GPU")
        want = columns(job.call(*job.arrays))
        labels = want.get("labels.label", want.get("label", np.empty(0, int)))
        self.labels = np.unique(labels[want["status"] == "ok"] if "status" in want else labels).tolist()
        return Attempt(partial(method, *map(self.put, job.arrays), **job.settings), want, self.get)

    def compare_batch(self, preds: Any, refs: Any, spacing: tuple[float, ...]) -> Answers:
        for item, (pred, ref) in enumerate(zip(preds, refs, strict=True)):
            for answer in self.compare(pred, ref, spacing):
                yield Answer(answer.values, {**answer.rows, "item": item})

    @abstractmethod
    def compare(self, pred: Any, ref: Any, spacing: tuple[float, ...]) -> Answers:
        """Surface distances, label by label."""
