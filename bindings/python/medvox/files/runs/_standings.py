"""The statistics by which methods are compared. docs/challenges.md gives the reasons."""

from __future__ import annotations

import importlib
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._stats.datastats import Row, grouped
from ..._table import Table, with_roles
from .._columns import counting_misses, is_distance, is_of_lesions, is_share

Values = NDArray[np.float64]

_RESAMPLES, _SEED = 9999, 0
#: Stands for infinity in arithmetic that would make it NaN. Any figure that it has a part in is still far above `_FAR`.
_HUGE, _FAR = 1e150, 1e100
_SPREAD = ("mean", "stdev", "min", "q1", "median", "q3", "max", "ci_low", "ci_high")
_KEYS = ("label", "region", "name", "score", "method", "method_a", "method_b", "better")


class Series(NamedTuple):
    """One score of one label. Each array has a row for each method, and a column for each case."""

    #: `label`, and `region` or `name` if there is one.
    keys: Row
    score: str
    #: As in the rows of the run, but a miss is never NaN. NaN stands for no score.
    values: Values
    is_miss: NDArray[np.bool_]

    @property
    def losses(self) -> Values:
        """For the cases in which any method has a score: lower is better, and no miss beats a mask that was found.

        A method that rightly predicts nothing, where another does, has the best score that there is.
        """
        is_scored = ~np.isnan(self.values).all(axis=0)
        values, is_miss = self.values[:, is_scored], self.is_miss[:, is_scored]
        losses = np.where(np.isnan(values), -1.0 * is_share(self.score), -values if is_share(self.score) else values)
        if is_distance(self.score) and is_miss.any():
            # `empty` may be a distance that others exceed.
            beyond = np.nextafter(losses[~is_miss].max(initial=0.0), math.inf)
            losses[is_miss] = max(beyond, losses[is_miss].max())
        return losses


def _scipy() -> Any:
    """It takes a second to load, which the other commands should not pay."""
    return importlib.import_module("scipy.stats")


def _entry(row: Row, score: str) -> tuple[float, bool]:
    """A value, and whether it is that of a miss."""
    if is_of_lesions(score):
        has_faults = row["fp"] + row["fn"] > 0
        is_miss = has_faults and (row["tp"] == 0 or (is_distance(score) and not math.isfinite(row[score])))
    else:
        is_miss = row["status"] in ("pred_empty", "ref_empty")
    if is_miss and math.isnan(row[score]):
        return 0.0 if is_share(score) else math.inf, True
    return row[score], is_miss


def series_of(rows: Table, methods: Sequence[str], cases: Sequence[str], scores: Sequence[str]) -> list[Series]:
    """By label, and then by score. `rows` has the columns `method` and `case`."""
    places = {name: place for place, name in enumerate(methods)}, {name: place for place, name in enumerate(cases)}
    needed = {"method", "case", "status", "tp", "fp", "fn", "on_both_empty", *_KEYS, *scores}
    narrow = Table({name: values for name, values in rows.to_dict().items() if name in needed})
    series = []
    for _, own in sorted(grouped(narrow, "label").items()):
        keys = {name: max(row[name] for row in own) for name in ("label", "region", "name") if name in rows}
        for score in scores:
            values, is_miss = np.full((len(methods), len(cases)), math.nan), np.zeros((len(methods), len(cases)), bool)
            for row in own:
                place = places[0][row["method"]], places[1][row["case"]]
                values[place], is_miss[place] = _entry(row, score)
            if "on_both_empty" in rows:  # A method has no row where neither it nor the reference has the label.
                values[np.isnan(values) & ~np.isnan(values).all(axis=0)] = float(is_share(score))
            series.append(Series(keys, score, values, is_miss))
    return series


def _spread(values: Values) -> list[float]:
    """As `_SPREAD`."""
    if len(values) < 2:
        only = float(values[0]) if len(values) else math.nan
        return [only, only if math.isinf(only) else math.nan, *[only] * (len(_SPREAD) - 2)]
    values = np.minimum(values, _HUGE)
    resampled = _scipy().bootstrap(
        (values,),
        np.mean,
        n_resamples=_RESAMPLES,
        batch=1000,
        method="percentile",
        random_state=np.random.default_rng(_SEED),
    )
    stdev = math.inf if values.max() == _HUGE else values.std(ddof=1)
    figures = [values.mean(), stdev, *np.percentile(values, (0, 25, 50, 75, 100)), *resampled.confidence_interval]
    return [math.inf if figure > _FAR else float(figure) for figure in figures]


def _table(rows: Sequence[Row], columns: Sequence[str]) -> Table:
    names = list(rows[0]) if rows else columns
    roles = {name: "key" if name in _KEYS else "score" for name in names}
    return with_roles({name: [row[name] for row in rows] for name in names}, roles)


def summary(series: Sequence[Series], methods: Sequence[str], ranks: Mapping[str, int], skip_misses: bool) -> Table:
    rows = []
    for each in series:
        for method, values, is_miss in zip(methods, each.values, each.is_miss, strict=True):
            kept = values[~np.isnan(values) & ~(is_miss & skip_misses)]
            counts = {"rank": ranks[method], "cases": len(kept), "misses": int(is_miss.sum())}
            spread = dict(zip(_SPREAD, _spread(kept), strict=True))
            rows.append({**each.keys, "score": each.score, "method": method, **counts, **spread})
    return _table(rows, ("label", "score", "method", "rank", "cases", "misses", *_SPREAD))


def _holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]


def _paired_tests(each: Series, methods: Sequence[str]) -> Iterator[Row]:
    losses = np.minimum(each.losses, _HUGE)
    for (a, first), (b, second) in itertools.combinations(zip(methods, losses, strict=True), 2):
        differences = first - second
        apart = differences[differences != 0]
        statistic, p = _scipy().wilcoxon(differences) if len(apart) else (0.0, 1.0)
        lead = np.sum(np.sign(apart) * _scipy().rankdata(np.abs(apart)))
        counts = {"cases": len(differences), "wins_a": int(np.sum(apart < 0)), "wins_b": int(np.sum(apart > 0))}
        pair = {"method_a": a, "method_b": b, "better": a if lead < 0 else b if lead > 0 else ""}
        yield {**each.keys, "score": each.score, **pair, **counts, "statistic": float(statistic), "p": float(p)}


def tests(series: Sequence[Series], methods: Sequence[str]) -> Table:
    """Holm's correction is over the pairs of one label and score."""
    rows = []
    for each in series:
        family = list(_paired_tests(each, methods))
        rows += [{**row, "p_holm": p} for row, p in zip(family, _holm([row["p"] for row in family]), strict=True)]
    return _table(rows, ("label", "score", "method_a", "method_b", "better", "cases", "statistic", "p", "p_holm"))


def _mean(rows: Sequence[Values] | Values) -> Values:
    """For each method, over some figures. The sum is exact, so that equal figures in another order tie."""
    return np.array([math.fsum(own) / len(own) for own in np.transpose(rows)])


def _places(*keys: Values) -> list[int]:
    """From 1, by the first key and then the next. Equals share the lowest."""
    entries = list(zip(*(np.round(key, 12).tolist() for key in keys), strict=True))
    return [1 + sum(other < own for other in entries) for own in entries]


def ranking(
    rows: Table,
    methods: Sequence[str],
    cases: Sequence[str],
    scores: Sequence[str],
    rule: str,
    tie_break: tuple[str, str] | None,
) -> Table:
    """Missing a hard lesion raises a mean over the found ones, so such a score gives way to its twin."""
    columns: dict[str, Any] = {}
    for score in dict.fromkeys(map(counting_misses, scores)):
        by_label = [losses for each in series_of(rows, methods, cases, [score]) if (losses := each.losses).size]
        if by_label and rule == "rank_of_means":
            mean = _mean([_mean(losses.T) for losses in by_label])
            columns |= {f"mean_{score}": np.abs(mean), f"rank_{score}": _places(mean)}
        elif by_label:
            columns[f"rank_{score}"] = _mean([_mean(_scipy().rankdata(losses, axis=0).T) for losses in by_label])
    ranks = [values for name, values in columns.items() if name.startswith("rank_")]
    keys = [_mean(ranks) if ranks else np.ones(len(methods))]
    if tie_break is not None:
        deciding = series_of(rows, methods, cases, [counting_misses(tie_break[1])])
        keys += [_mean(each.losses.T) for each in deciding if each.keys["region"] == tie_break[0] and each.losses.size]
    columns = {"method": list(methods), "rank": _places(*keys), "mean_rank": keys[0], **columns}
    table = with_roles(columns, dict.fromkeys(columns, "score") | {"method": "key"})
    return table[np.argsort(table["rank"], kind="stable")]
