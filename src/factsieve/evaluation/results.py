"""What an evaluation keeps of its verdicts: a few bytes each, since a million whole ones would not fit in memory."""

import heapq
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from factsieve.evaluation.breakdown import deciding_stage
from factsieve.evaluation.duplicates import fingerprints
from factsieve.evaluation.metrics import SIGNS, measure
from factsieve.evaluation.report import Details, Metrics, Mistake
from factsieve.text.printable import one_line
from factsieve.types import Item, Verdict

_MOST_MISTAKES = 12
_MOST_CATEGORIES = 12
_LONGEST_QUOTE, _LONGEST_NAME = 360, 60

Rows = NDArray[np.bool_]


class Results:
    """Takes the verdict of each item in turn."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self._labels = np.array([SIGNS[item.label] for item in items], np.int8)
        self._leanings, self._verdicts, self._routes = np.zeros((3, len(items)), np.int8)
        self._p_fake = np.full(len(items), np.nan)
        self._stages: dict[str, int] = {}
        self._worst: list[tuple[bool, float, int, Verdict]] = []
        self.errors = 0
        self.first_error: str | None = None

    def add(self, row: int, verdict: Verdict) -> None:
        self._leanings[row], self._verdicts[row] = SIGNS[verdict.leaning], SIGNS[verdict.verdict]
        self._routes[row] = self._stages.setdefault(deciding_stage(verdict), len(self._stages))
        if verdict.p_fake is not None:
            self._p_fake[row] = verdict.p_fake
        if verdict.error:
            self.errors += 1
            self.first_error = self.first_error or verdict.error
        label = self._items[row].label
        if label and verdict.leaning not in (None, label):
            sureness = 1.0 if verdict.p_fake is None else abs(verdict.p_fake - (label == "fake"))
            keep = heapq.heappush if len(self._worst) < _MOST_MISTAKES else heapq.heappushpop
            keep(self._worst, (verdict.verdict == verdict.leaning, sureness, -row, verdict))

    def metrics(self, rows: Rows | slice = slice(None)) -> Metrics:
        return measure(self._labels[rows], self._leanings[rows], self._verdicts[rows], self._p_fake[rows])

    def details(self, test: str | None, inputs: Sequence[Path], *, private_sources: bool) -> Details:
        labelled = self._labels != 0

        def measured(groups: dict[str, Rows]) -> dict[str, Metrics]:
            return {name: self.metrics(rows & labelled) for name, rows in groups.items() if np.any(rows & labelled)}

        worst = sorted(self._worst, reverse=True)
        return Details(
            test=test,
            items=int(fingerprints([item.content for item in self._items]).sum()),
            inputs=[path.expanduser().resolve() for path in inputs],
            p_fake=self._p_fake[labelled],
            is_fake=self._labels[labelled] > 0,
            by_route=measured({stage: self._routes == number for stage, number in sorted(self._stages.items())}),
            by_category=measured(_by_category(self._items)),
            by_length=measured(_by_length(self._items)),
            mistakes=[_mistake(self._items[-row], verdict, private_sources) for *_, row, verdict in worst],
        )


def _by_category(items: Sequence[Item]) -> dict[str, Rows]:
    names = [one_line(item.category or "", _LONGEST_NAME) for item in items]
    commonest = [name for name, _ in Counter(filter(None, names)).most_common(_MOST_CATEGORIES)]
    if not commonest:
        return {}
    numbers = {name: number for number, name in enumerate([*commonest, ""])}
    groups = np.array([numbers.get(name, len(numbers)) for name in names])
    return {name: groups == number for number, name in enumerate([*commonest, "(no category)", "(all others)"])}


def _by_length(items: Sequence[Item]) -> dict[str, Rows]:
    """Quarters, since posts and articles share no scale."""
    lengths = np.array([len(item.content) for item in items])
    quarters = np.searchsorted(np.quantile(lengths, [0.25, 0.5, 0.75]), lengths)
    groups = (quarters == quarter for quarter in np.unique(quarters))
    return {f"{lengths[rows].min():,} to {lengths[rows].max():,}": rows for rows in groups}


def _mistake(item: Item, verdict: Verdict, private_sources: bool) -> Mistake:
    """A report gets passed around, so it quotes nothing private."""
    return Mistake(
        id=item.id and one_line(item.id, _LONGEST_NAME),
        label=item.label,
        verdict=verdict.verdict,
        leaning=verdict.leaning,
        p_fake=verdict.p_fake,
        basis=verdict.basis,
        text=None if item.private else one_line(item.content, _LONGEST_QUOTE),
        explanation=None if item.private or private_sources else one_line(verdict.explanation, _LONGEST_QUOTE),
    )
