"""The chain of all analyzers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from monai import auto3dseg

from .._stats.case import CaseStats
from ._analyzers import SHARED, Data, FgImageStats, FilenameStats, ImageHistogram, ImageStats, LabelStats, measure
from ._summaries import ForegroundSummary, HistogramSummary, ImageSummary, LabelSummary


class SegSummarizer(auto3dseg.SegSummarizer):
    """Runs every analyzer on a case, from one measurement. `summarize` reduces a list of its results.

    Args:
        image_key: Names a (C, *spatial) MetaTensor that knows its file.
        label_key: Names one of the image's spatial shape, or is None.
        average: Whether the summary pools the channels.
        do_ccp: Whether to find each label's connected components.
        hist_bins: The number of bins, or one per channel. 0 means no histogram.
        hist_range: [low, high], or one such list per channel.
        histogram_only: Leave out all statistics but the histogram.
    """

    def __init__(
        self,
        image_key: str,
        label_key: str | None,
        average: bool = True,
        do_ccp: bool = True,
        hist_bins: list[int] | int | None = None,
        hist_range: list[Any] | None = None,
        histogram_only: bool = False,
    ) -> None:
        super().__init__(image_key, label_key, hist_bins=0, hist_range=hist_range, histogram_only=True)
        self.hist_bins, self.histogram_only = [100] if hist_bins is None else hist_bins, histogram_only
        self._options: dict[str, Any] = {}
        self.transforms = FilenameStats(image_key, "image_filepath"), FilenameStats(label_key, "label_filepath")
        first = len(self.transforms)
        if not histogram_only:
            self.add_analyzer(ImageStats(image_key), ImageSummary(average=average))
        if not histogram_only and label_key is not None:
            self.add_analyzer(FgImageStats(image_key, label_key), ForegroundSummary(average=average))
            summary = LabelSummary(average=average, do_ccp=do_ccp)
            self.add_analyzer(LabelStats(image_key, label_key, do_ccp=do_ccp), summary)
            self._options["components"] = bool(do_ccp)
        if hist_bins != 0 and (histogram_only or label_key is not None or hist_bins is not None):
            histogram = ImageHistogram(image_key, hist_bins=hist_bins, hist_range=hist_range)
            self.add_analyzer(histogram, HistogramSummary())
            self._options |= {"histogram_bins": histogram.hist_bins, "histogram_range": histogram.hist_range}
        self._sharing = () if histogram_only else self.transforms[first:]

    def __call__(
        self, input_: Any, start: int = 0, end: int | None = None, threading: bool = False, lazy: bool | None = None
    ) -> Any:
        if not isinstance(input_, Mapping):
            return super().__call__(input_, start, end, threading, lazy)
        cases: list[CaseStats] = []

        def once(data: Data) -> CaseStats:
            if not cases:
                labels = None if self.label_key is None else data[self.label_key]
                cases.append(measure(data[self.image_key], labels, **self._options))
            return cases[0]

        shared = dict.fromkeys(self._sharing, once)
        result = super().__call__({**input_, SHARED: shared}, start, end, threading, lazy)
        return {key: value for key, value in result.items() if key != SHARED}
