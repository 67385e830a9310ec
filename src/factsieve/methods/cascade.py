"""The screen first, and a SLIM encoder for the items that it is least sure of."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from pydantic import BaseModel

from factsieve.methods.blend import Blend, Scores
from factsieve.methods.screen import Screen
from factsieve.methods.slim.scorer import Slim
from factsieve.methods.wording import Scored
from factsieve.runtime.spec import Precision
from factsieve.types import Highlight, Item

_HANDOVER_FILE = "handover.json"


class Handover(BaseModel):
    """Which screen scores are unsure, and how the two scores are then added up on the screen's scale."""

    unsure_below: float
    blend: Blend

    def of(self, screen: Scores, encoder: Scores) -> Scores:
        """`encoder` is NaN for items that it did not read."""
        handed = (np.abs(screen) < self.unsure_below) & ~np.isnan(encoder)
        return np.where(handed, self.blend.of(screen, encoder), screen)


@dataclass(frozen=True)
class Cascade:
    name: ClassVar[str] = "screen+slim"

    screen: Screen
    slim: Slim
    handover: Handover

    def score(self, items: Sequence[Item]) -> Scored:
        scored = self.screen.score(items)
        unsure = np.flatnonzero(np.abs(scored.log_odds) < self.handover.unsure_below).tolist()
        if unsure:
            second = self.slim.score([items[at] for at in unsure])
            blended = self.handover.blend.of(scored.log_odds[unsure], second.log_odds)
            for row, at in enumerate(unsure):
                if row not in second.unread:
                    scored.log_odds[at], scored.stages[at] = blended[row], self.name
                    scored.highlights[at] = self._merge(scored.highlights[at], second.highlights[row])
        return scored

    def _merge(self, screen: list[Highlight], encoder: list[Highlight]) -> list[Highlight]:
        weights: dict[tuple[int, int], float] = {}
        for factor, highlights in (
            (self.handover.blend.first, screen),
            (self.handover.blend.second, encoder),
        ):
            for each in highlights:
                overlapped = (span for span in weights if span[0] < each.end and each.start < span[1])
                span = next(overlapped, (each.start, each.end))
                weights[span] = weights.get(span, 0.0) + factor * each.weight
        strongest = sorted(weights.items(), key=lambda pair: -abs(pair[1]))[: max(len(screen), len(encoder))]
        return [Highlight(start=start, end=end, weight=round(weight, 4)) for (start, end), weight in strongest]

    def save(self, folder: Path) -> None:
        self.screen.save(folder)
        self.slim.save(folder)
        (folder / _HANDOVER_FILE).write_text(self.handover.model_dump_json(indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, precision: Precision) -> Self:
        handover = Handover.model_validate_json((folder / _HANDOVER_FILE).read_bytes())
        return cls(Screen.load(folder, precision), Slim.load(folder, precision), handover)


def load_wording(folder: Path, precision: Precision) -> Screen | Cascade:
    return (Cascade if (folder / _HANDOVER_FILE).exists() else Screen).load(folder, precision)
