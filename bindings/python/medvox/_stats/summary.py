"""The summary of a dataset."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._errors import ArgumentError
from .._native import interrupt
from .._native.library import Handle, checked
from .._table import Table, read_table
from .case import CaseStats, from_bytes, to_bytes


class Summary:
    """The statistics of many cases, joined by label id. The order of adding and merging does not matter.

    Each table is computed when it is read. -1 in `channel` means all channels together, and in `axis` that the field
    has no axes.
    """

    def __init__(self, cases: Iterable[CaseStats] = ()) -> None:
        self._handle = Handle("summary")
        checked("medvox_summary_new", self._handle.pointer)
        for case in cases:
            self.add(case)

    def add(self, case: CaseStats) -> Summary:
        """Adds a result of `case_stats`, and returns this summary.

        All cases need the same percentiles and number of spatial axes, and the same histogram bins where they have any.
        """
        if not isinstance(case, CaseStats):
            raise ArgumentError(f"case is a {type(case).__name__}, but must be a result of case_stats", "type")
        checked("medvox_summary_add", self._handle, case._handle)
        return self

    def merge(self, other: Summary) -> Summary:
        """Adds every case of `other`, and returns this summary."""
        if not isinstance(other, Summary):
            raise ArgumentError(f"other is a {type(other).__name__}, but must be a Summary", "type")
        checked("medvox_summary_merge", self._handle, other._handle)
        return self

    def table(self, name: str, *, progress: interrupt.Progress | None = None) -> Table:
        """The property of that name, such as "label_geometry", which takes seconds for millions of components."""
        table = Handle("table")
        arguments = self._handle, name.encode(), table.pointer
        interrupt.run("medvox_summary_table_with", arguments, 0, interrupt.callback(progress))
        return read_table(table)

    @property
    def counts(self) -> Table:
        """One row: cases, labelled_cases, and empty_cases (labelled, but without foreground)."""
        return self.table("counts")

    @property
    def geometry(self) -> Table:
        """By field (channels, spacing, size, shape, cropped_shape), channel and axis: its spread over the cases."""
        return self.table("geometry")

    @property
    def crop(self) -> Table:
        """By channel: the least min, the greatest max, and the mean over cases of the crop's other figures."""
        return self.table("crop")

    @property
    def foreground(self) -> Table:
        """As `crop`, for the foreground. Cases without one are left out, and counted in empty_cases."""
        return self.table("foreground")

    @property
    def pooled(self) -> Table:
        """By channel: the figures of all foreground voxels together. Percentiles are within percentile_error."""
        return self.table("pooled")

    @property
    def labels(self) -> Table:
        """As `crop`, by label and channel, over the cases that hold the label."""
        return self.table("labels")

    @property
    def label_geometry(self) -> Table:
        """As `geometry`, by label, field (count, volume, fraction, components, component_shape) and axis."""
        return self.table("label_geometry")

    @property
    def histogram(self) -> Table:
        """The sum of the cases' histograms."""
        return self.table("histogram")

    def to_bytes(self) -> bytes:
        """A stored form that every later medvox reads."""
        # Of a copy, which no other thread can make longer between the two calls.
        return to_bytes("summary", Summary().merge(self)._handle)

    @classmethod
    def from_bytes(cls, data: bytes) -> Summary:
        """Restores what `to_bytes` gave. Damaged bytes raise `ArgumentError`."""
        summary = cls.__new__(cls)
        summary._handle = from_bytes("summary", data)
        return summary

    def __len__(self) -> int:
        return int(self.counts["cases"][0])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Summary of {len(self)} cases>"
