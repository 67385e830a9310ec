"""Fields that give the label away."""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factsieve.auditing.findings import MOST_EXAMPLES, Finding, Kind
from factsieve.auditing.prediction import predict_from
from factsieve.auditing.rows import Rows
from factsieve.evaluation.publishers import sites_of
from factsieve.text.printable import one_line
from factsieve.types import Item

_MOST_RANGES, _ROWS_A_RANGE = 20, 20
_MISSING = "(none)"
_NUMBER = re.compile("[0-9]{1,30}")


class _Grouped(NamedTuple):
    groups: NDArray[np.int64]
    name_of: Callable[[int], str]


def find_telling_fields(rows: Rows, chosen: NDArray[np.int64]) -> Iterator[Finding]:
    """The plainest giveaway first."""
    is_fake, found = rows.labels[chosen] > 0, []
    for kind, subject, grouped in _fields(rows, chosen):
        prediction = predict_from(grouped.groups, is_fake)
        if prediction.is_telling:
            summary, examples = prediction.sentence(subject), _examples(grouped, is_fake)
            found.append(Finding(kind=kind, summary=summary, figures=prediction._asdict(), examples=examples))
    yield from sorted(found, key=lambda finding: -finding.figures["balanced_accuracy"])


def _fields(rows: Rows, chosen: NDArray[np.int64]) -> Iterator[tuple[Kind, str, _Grouped]]:
    items = [rows.items[row] for row in chosen]
    by_value = partial(_by_value, np.array([not item.private for item in items]))
    yield "publisher", "the publisher", by_value([item.publisher for item in items])
    yield "domain", "the url's domain", by_value(sites_of(items))
    yield "author", "the author", by_value([item.author for item in items])
    yield "category", "the category", by_value([item.category for item in items])
    days = [item.date and item.date.toordinal() for item in items]
    yield "date", "the date", _by_range(days, lambda day: str(dt.date.fromordinal(int(day))))
    yield "length", "the length in characters", _by_range([len(item.content) for item in items], "{:,.0f}".format)
    all_ids = [given for file in rows.files for given in _own_ids(file)]
    ids = [all_ids[row] for row in chosen]
    yield "id", "the id's letters", by_value([given and _NUMBER.sub("#", given) for given in ids])
    numbers = [int(found[-1]) if (found := _NUMBER.findall(given or "")) else None for given in ids]
    yield "id", "the id's last number", _by_range(numbers, "{:.0f}".format)
    # As a share, so that a file of fakes and a longer file of real items do not look sorted.
    places = np.concatenate([np.linspace(0, 1, len(file)) for file in rows.files])
    yield "order", "a row's place in its file", _by_range(places[chosen].tolist(), "{:.0%}".format)


def _own_ids(file: Sequence[Item]) -> list[str | None]:
    """None for ids that only count the rows, as the reader's do where a file has none."""
    numbers = [int(item.id) for item in file if item.id and _NUMBER.fullmatch(item.id)]
    counts_rows = len(numbers) == len(file) and numbers == sorted(numbers) and max(numbers, default=0) <= 2 * len(file)
    return [None if counts_rows else item.id for item in file]


def _by_value(is_public: NDArray[np.bool_], values: Sequence[str | None]) -> _Grouped:
    """A missing value is a value too: often only one label has the field filled in."""
    numbers: dict[str, int] = {}
    groups = np.array([numbers.setdefault((value or "").strip().casefold(), len(numbers)) for value in values])

    def name_of(group: int) -> str:
        public = np.flatnonzero((groups == group) & is_public)
        return (one_line(values[public[0]] or "", 60) or _MISSING) if len(public) else "(private)"

    return _Grouped(groups, name_of)


def _by_range(values: Sequence[float | None], written: Callable[[float], str]) -> _Grouped:
    numbers = np.array(values, np.float64)
    known = ~np.isnan(numbers)
    count = min(_MOST_RANGES, max(2, int(known.sum()) // _ROWS_A_RANGE))
    cuts = np.quantile(numbers[known], np.arange(1, count) / count) if known.any() else np.empty(0)
    below, up_to = np.searchsorted(cuts, numbers), np.searchsorted(cuts, numbers, "right")
    # A value that fills a whole range, such as one busy day, is a group of its own.
    groups = np.where(known, 1 + 2 * below + (up_to - below > 1), 0)

    def name_of(group: int) -> str:
        inside = numbers[groups == group]
        return " to ".join(dict.fromkeys(map(written, (inside.min(), inside.max())))) if group else _MISSING

    return _Grouped(groups, name_of)


def _examples(grouped: _Grouped, is_fake: NDArray[np.bool_]) -> list[str]:
    """For each label, the values that hold it furthest beyond what chance would give them."""
    sizes, fakes = np.bincount(grouped.groups), np.bincount(grouped.groups, is_fake)
    excess = (fakes - sizes * is_fake.mean()) / np.sqrt(np.maximum(1, sizes))
    return [
        f"{grouped.name_of(group)}: {counts[group] / sizes[group]:.0%} of {sizes[group]:,} rows are {label}"
        for label, counts, beyond in (("fake", fakes, excess), ("real", sizes - fakes, -excess))
        for group in np.argsort(-beyond, kind="stable")[: MOST_EXAMPLES // 2]
        if beyond[group] > 0
    ]
