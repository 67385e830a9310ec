"""The setting `split_by`: keeping held-out items apart from those learned from, by publisher or by date."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from factsieve.errors import InputError
from factsieve.evaluation.publishers import publishers_of
from factsieve.evaluation.trials import are_fake
from factsieve.types import Item

logger = logging.getLogger(__name__)

SplitBy = Literal["publisher", "date"]
UNKNOWN = -1
# One each to learn from, to tune on and to calibrate on.
_FEWEST_VALUES = 3


class Separation(ABC):
    """Refuses training rows that cannot be kept apart. A row with no value is learned from, and never held out."""

    by: SplitBy
    column: str
    rule: str
    """What is true of every held-out item."""

    def __init__(self, train: Sequence[Item], val: Sequence[Item]) -> None:
        values = self._values_of([*train, *val])
        self.values, self._val_values = values[: len(train)], values[len(train) :]
        self.is_fake = are_fake(train)
        self.unknown = int(np.sum(self.values == UNKNOWN))
        if 2 * self.unknown > len(train):
            found = "no training row has" if self.unknown == len(train) else f"{self.unknown:,} of the rows lack"
            raise self.refusal(f"{found} one. Give most rows {self.column}")
        self._require_enough_values()
        keeps_rule = (self._val_values != UNKNOWN) & self._is_apart(self._val_values)
        self.val = [item for item, keeps in zip(val, keeps_rule, strict=True) if keeps]

    def refusal(self, reason: str) -> InputError:
        return InputError(f"Cannot split by {self.by}: {reason}, or train without --split-by.")

    def parts(self, among: NDArray[np.bool_], count: int, seed: int) -> NDArray[np.int64]:
        """Up to `count` parts of like size, numbered in the order to hold them out. Other rows get `UNKNOWN`."""
        rows = np.flatnonzero(among & (self.values != UNKNOWN))
        values, positions = np.unique(self.values[rows], return_inverse=True)
        sizes = np.zeros((len(values), 2))
        np.add.at(sizes, (positions, self.is_fake[rows].astype(int)), 1)
        parts = np.full(len(self.values), UNKNOWN)
        parts[rows] = np.unique(self._deal(sizes, count, seed), return_inverse=True)[1][positions]
        return parts

    @abstractmethod
    def _values_of(self, items: Sequence[Item]) -> NDArray[np.int64]: ...

    @abstractmethod
    def _require_enough_values(self) -> None: ...

    @abstractmethod
    def _is_apart(self, values: NDArray[np.int64]) -> NDArray[np.bool_]:
        """From every training row."""

    @abstractmethod
    def _deal(self, sizes: NDArray[np.float64], count: int, seed: int) -> NDArray[np.int64]:
        """A part for each value, given in ascending order as its numbers of real and of fake rows."""


class _ByPublisher(Separation):
    by = "publisher"
    column = "a column named publisher or url"
    rule = "from other publishers than those learned from"

    def _values_of(self, items: Sequence[Item]) -> NDArray[np.int64]:
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(name, len(numbers)) if name else UNKNOWN for name in publishers_of(items)])

    def _require_enough_values(self) -> None:
        fakes, reals = (len(set(self.values[side]) - {UNKNOWN}) for side in (self.is_fake, ~self.is_fake))
        if min(fakes, reals) < _FEWEST_VALUES:
            raise self.refusal(
                f"each label needs {_FEWEST_VALUES} publishers, but fake has {fakes} and real has {reals}. Add some"
            )

    def _is_apart(self, values: NDArray[np.int64]) -> NDArray[np.bool_]:
        return ~np.isin(values, self.values)

    def _deal(self, sizes: NDArray[np.float64], count: int, seed: int) -> NDArray[np.int64]:
        """The largest publisher first, each to the part that has least of its labels."""
        count = max(1, min(count, *np.count_nonzero(sizes, axis=0)))
        shares = sizes / np.maximum(1, sizes.sum(axis=0))
        shuffled = np.random.default_rng(seed).permutation(len(sizes))
        parts, filled = np.zeros(len(sizes), np.int64), np.zeros((count, 2))
        for publisher in shuffled[np.argsort(-shares[shuffled].sum(axis=1), kind="stable")]:
            parts[publisher] = np.argmin(filled @ shares[publisher])
            filled[parts[publisher]] += shares[publisher]
        # Some methods hold out only the first part, so it is the fairest sample.
        fairest_first = np.lexsort((np.abs(filled - 1 / count).sum(axis=1), ~filled.all(axis=1)))
        return np.argsort(fairest_first)[parts]


class _ByDate(Separation):
    by = "date"
    column = "a column named date, written as YYYY-MM-DD"
    rule = "dated later than those learned from"

    def _values_of(self, items: Sequence[Item]) -> NDArray[np.int64]:
        return np.array([item.date.toordinal() if item.date else UNKNOWN for item in items])

    def _require_enough_values(self) -> None:
        if (days := len(set(self.values) - {UNKNOWN})) < _FEWEST_VALUES:
            raise self.refusal(f"it takes {_FEWEST_VALUES} different dates, and the rows have {days}. Add some")

    def _is_apart(self, values: NDArray[np.int64]) -> NDArray[np.bool_]:
        return np.asarray(values > self.values.max())

    def _deal(self, sizes: NDArray[np.float64], count: int, seed: int) -> NDArray[np.int64]:
        """The latest first. A day goes whole to the part that its middle falls in."""
        on_day = sizes.sum(axis=1)
        later = on_day.sum() - np.cumsum(on_day) + on_day / 2
        return np.asarray(later * count // on_day.sum(), np.int64)


def separate(train: Sequence[Item], val: Sequence[Item], by: SplitBy) -> Separation:
    return _ByPublisher(train, val) if by == "publisher" else _ByDate(train, val)


def announce_split(train: Sequence[Item], val: Sequence[Item], by: SplitBy | None) -> list[str]:
    """Warn of rows that cannot keep the rule, and return the model card's notes."""
    if by is None:
        return []
    separation, warnings = separate(train, val, by), []
    if separation.unknown:
        warnings.append(f"Training rows with no {by}, learned from but never held out: {separation.unknown:,}.")
    if broken := len(val) - len(separation.val):
        warnings.append(
            f"{broken:,} of {len(val):,} validation rows cannot calibrate: they are not known to be {separation.rule}."
        )
    for warning in warnings:
        logger.warning("%s", warning)
    return [f"Split by {by}: the held-out items are {separation.rule}.", *warnings]
