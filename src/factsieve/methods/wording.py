"""From any scorer's scores to verdicts, under the guard and the calibration."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.special import expit

from factsieve.evaluation.calibration import Calibration
from factsieve.evaluation.guard import Guard
from factsieve.methods.account import Account
from factsieve.methods.resources import Resources
from factsieve.runtime.spec import Precision
from factsieve.types import Highlight, Item, Label, Outcome, Reason, RouteStep

logger = logging.getLogger(__name__)

_NO_WORDS = "There are no words to judge."

Standing = Literal["calibrated", "unbounded", "uncalibrated"]
"""Whether a scorer runs as it was calibrated, so nearly that only the bound is lost, or otherwise."""


class Scored(NamedTuple):
    """One entry per item in each field."""

    log_odds: NDArray[np.float64]
    """Uncalibrated; positive leans fake."""
    highlights: list[list[Highlight]]
    stages: list[str]
    """What produced each score; it differs between items when one scorer hands some on to another."""
    unread: Mapping[int, str] = {}
    """The positions of items in which the scorer found nothing to read, each with the cause."""
    accounts: Sequence[Account] = ()
    """From a scorer that consults a library or an LLM."""

    @classmethod
    def of(
        cls, accounts: Sequence[Account], stages: list[str], highlights: list[list[Highlight]] | None = None
    ) -> Scored:
        log_odds = np.array([account.log_odds for account in accounts])
        failed = {at: account.error for at, account in enumerate(accounts) if account.error}
        return cls(log_odds, highlights or [[] for _ in accounts], stages, failed, accounts)


class Scorer(Protocol):
    @property
    def name(self) -> str: ...

    def score(self, items: Sequence[Item]) -> Scored: ...

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path, precision: Precision) -> Self: ...


class Bound(NamedTuple):
    scorer: Scorer
    standing: Standing


@runtime_checkable
class Consulting(Protocol):
    """A scorer that needs a library or an LLM. Its folder names neither an address nor anything to run."""

    @property
    def calls_per_item(self) -> int:
        """To an LLM, at most."""

    @property
    def notes(self) -> list[str]:
        """For the model card."""

    def using(self, resources: Resources) -> Bound: ...


def standing_of(trained: BaseModel, now: BaseModel) -> Standing:
    if changed := [f"{name}={value!r:.60}" for name, value in trained if getattr(now, name) != value]:
        logger.warning(
            "The model was calibrated with %s. Otherwise it gives leanings, and a verdict only on a verified quote.",
            ", ".join(changed),
        )
    return "uncalibrated" if changed else "calibrated"


def standing_given(standing: Standing, resources: Resources, *, needs_evidence: bool) -> Standing:
    if standing == "calibrated" and needs_evidence and not resources.has_evidence:
        logger.warning("The model was calibrated with evidence. Without any, its verdicts claim no error bound.")
        return "unbounded"
    return standing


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
    account: Account | None = None
    log_odds: float | None = None
    """The raw score of an item that is familiar, but too close to call."""


@dataclass(frozen=True)
class Wording:
    scorer: Scorer
    guard: Guard
    calibration: Calibration
    bounded: bool = True

    def judge(self, items: Sequence[Item]) -> list[WordingResult]:
        """One result per item, which never depends on the other items."""
        texts = [item.content for item in items]
        scored = self.scorer.score(items)
        assessed = self.guard.assess(texts, scored.log_odds)
        guard_limit, max_error = self.guard.limit, self.calibration.max_error if self.bounded else None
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
            account = scored.accounts[at] if scored.accounts else None
            if note := scored.unread.get(at) if has_wording(text) else _NO_WORDS:
                results.append(_unjudged(note, account))
                continue
            leaning: Label = "fake" if p_fake > 0.5 else "real"
            route = [
                RouteStep(stage=stage, score=p_fake, threshold=thresholds[leaning]),
                RouteStep(stage="guard", score=strangeness, threshold=guard_limit),
            ]
            if account and account.backs not in (None, leaning):
                result = WordingResult(
                    "unverified", leaning, p_fake, None, "conflict", highlights, route, None, account
                )
            elif decision and strangeness <= guard_limit:
                result = WordingResult(leaning, leaning, p_fake, max_error, None, highlights, route, None, account)
            else:
                reason: Reason = "unfamiliar" if unfamiliar else "unsure"
                result = WordingResult("unverified", leaning, p_fake, None, reason, highlights, route, None, account)
                result.log_odds = None if unfamiliar else float(scored.log_odds[at])
            results.append(result)
        return results

    def _probability_thresholds(self) -> dict[Label, float | None]:
        def probability(score: float | None) -> float | None:
            return None if score is None else float(self.calibration.probability(score))

        return {
            "fake": probability(self.calibration.fake_threshold),
            "real": probability(self.calibration.real_threshold),
        }


@dataclass(frozen=True)
class Uncalibrated:
    """Nothing shows how far these scores can be trusted, so a verdict needs a verified quote."""

    scorer: Scorer
    nearest_calibration: Calibration | None = None
    """Only to tell which way a score leans."""

    def judge(self, items: Sequence[Item]) -> list[WordingResult]:
        scored, nearest = self.scorer.score(items), self.nearest_calibration
        chances = (nearest.probability if nearest else expit)(scored.log_odds).tolist()
        results = []
        for at, (chance, account) in enumerate(zip(chances, scored.accounts, strict=True)):
            if note := scored.unread.get(at) if has_wording(items[at].content) else _NO_WORDS:
                results.append(_unjudged(note, account))
                continue
            leaning: Label = "fake" if chance > 0.5 else "real"
            route = [RouteStep(stage=scored.stages[at], score=chance, threshold=None)]
            result = WordingResult("unverified", leaning, None, None, "unsure", scored.highlights[at], route)
            if account.backs == leaning:
                result.verdict, result.reason = leaning, None
            result.account = account
            results.append(result)
        return results


def _unjudged(note: str, account: Account | None) -> WordingResult:
    return WordingResult("unverified", None, None, None, "nothing_to_check", [], [], note, account)
