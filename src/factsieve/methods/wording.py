"""Verdicts from wording alone: any scorer, under the guard and the calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from factsieve.evaluation.calibration import Calibration
from factsieve.evaluation.guard import Guard
from factsieve.runtime.spec import Precision
from factsieve.types import Highlight, Item, Label, Outcome, Reason, RouteStep


class Scored(NamedTuple):
    """One entry per item in each field."""

    log_odds: NDArray[np.float64]
    """Uncalibrated; positive leans fake."""
    highlights: list[list[Highlight]]
    stages: list[str]
    """What produced each score; it differs between items when one scorer hands some on to another."""
    unread: Mapping[int, str] = {}
    """The positions of items in which the scorer found nothing to read, each with the cause."""


class Scorer(Protocol):
    @property
    def name(self) -> str: ...

    def score(self, items: Sequence[Item]) -> Scored: ...

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path, precision: Precision) -> Self: ...


def has_wording(text: str) -> bool:
    return any(map(str.isalnum, text))


@dataclass(slots=True)
class WordingResult:
    verdict: Outcome
    leaning: Label | None
    p_fake: float | None
    max_error: float | None
    reason: Reason | None
    highlights: list[Highlight]
    route: list[RouteStep]
    note: str | None = None
    """Why there was nothing to judge."""


@dataclass(frozen=True)
class Wording:
    scorer: Scorer
    guard: Guard
    calibration: Calibration

    def judge(self, items: Sequence[Item]) -> list[WordingResult]:
        """One result per item, which never depends on the other items."""
        texts = [item.content for item in items]
        scored = self.scorer.score(items)
        assessed = self.guard.assess(texts, scored.log_odds)
        guard_limit, max_error = self.guard.limit, self.calibration.max_error
        thresholds = self._probability_thresholds()

        results = []
        for at, (text, p_fake, decision, strangeness, unfamiliar, highlights, stage) in enumerate(
            zip(
                texts,
                self.calibration.probability(scored.log_odds).tolist(),
                self.calibration.decide(scored.log_odds).tolist(),
                assessed.strangeness.tolist(),
                assessed.unfamiliar.tolist(),
                scored.highlights,
                scored.stages,
                strict=True,
            )
        ):
            if note := scored.unread.get(at) if has_wording(text) else "There are no words to judge.":
                results.append(WordingResult("unverified", None, None, None, "nothing_to_check", [], [], note))
                continue
            leaning: Label = "fake" if p_fake > 0.5 else "real"
            route = [
                RouteStep(stage=stage, score=p_fake, threshold=thresholds[leaning]),
                RouteStep(stage="guard", score=strangeness, threshold=guard_limit),
            ]
            if decision and strangeness <= guard_limit:
                results.append(WordingResult(leaning, leaning, p_fake, max_error, None, highlights, route))
            else:
                reason: Reason = "unfamiliar" if unfamiliar else "unsure"
                results.append(WordingResult("unverified", leaning, p_fake, None, reason, highlights, route))
        return results

    def _probability_thresholds(self) -> dict[Label, float | None]:
        def probability(score: float | None) -> float | None:
            return None if score is None else float(self.calibration.probability(score))

        return {
            "fake": probability(self.calibration.fake_threshold),
            "real": probability(self.calibration.real_threshold),
        }
