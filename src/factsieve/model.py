"""A trained model: a scorer, its guard, and the held-out scores that calibrate each route."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Self

import numpy as np
from numpy.typing import NDArray

from factsieve.errors import InputError
from factsieve.evaluation.calibration import Calibration, HeldOut
from factsieve.evaluation.card import Card
from factsieve.evaluation.duplicates import fingerprints
from factsieve.evaluation.guard import Guard
from factsieve.methods.blend import Trust
from factsieve.methods.wording import Scorer, Wording
from factsieve.runtime.spec import Precision
from factsieve.storage import model_folder
from factsieve.types import Item

# By module and class, so that the screen starts without the encoders' libraries.
SCORERS = {
    "screen": "factsieve.methods.screen:Screen",
    "slim": "factsieve.methods.slim.scorer:Slim",
    "screen+slim": "factsieve.methods.cascade:Cascade",
    "expert": "factsieve.methods.rgpa.expert:Expert",
    "rgpa": "factsieve.methods.rgpa.scorer:Rgpa",
    "llm": "factsieve.methods.llm.direct:Direct",
    "llm-gan": "factsieve.methods.llm_gan.detector:Detector",
}


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    card: Card
    scorer: Scorer
    guard: Guard
    wording_scores: HeldOut
    evidence_scores: HeldOut | None
    training_fingerprints: NDArray[np.uint64]
    trust: Trust | None = None
    llm_scores: HeldOut | None = None
    id: str = "unsaved"
    """A digest of the saved model."""

    @property
    def method(self) -> str:
        return self.card.method

    def wording(self, max_error: float | None = None, fake_rate: float | None = None) -> Wording:
        """The wording route under this budget and fake rate; None means as trained."""
        calibration = Calibration.fit(self.wording_scores, *self._budget(max_error, fake_rate))
        return Wording(self.scorer, self.guard, calibration)

    def evidence_calibration(
        self, max_error: float | None = None, fake_rate: float | None = None
    ) -> Calibration | None:
        """None unless training saw enough verdicts from evidence. It may withhold but never flips one."""
        if self.evidence_scores is None:
            return None
        return Calibration.fit(self.evidence_scores, *self._budget(max_error, fake_rate), keep_sign=True)

    def llm_calibration(self, max_error: float | None = None, fake_rate: float | None = None) -> Calibration | None:
        """Of wording and an LLM's second opinion added up, if training showed that the LLM helps."""
        return Calibration.fit(self.llm_scores, *self._budget(max_error, fake_rate)) if self.llm_scores else None

    def count_repeats(self, items: Sequence[Item]) -> int:
        """How many items repeat a training item, up to case, spacing and punctuation."""
        return int(np.isin(fingerprints([item.content for item in items]), self.training_fingerprints).sum())

    def summary(self) -> str:
        return self.card.summary(self.id)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the folder, whole or not at all."""
        with model_folder.staged_folder(Path(path), force=force) as folder:
            self.scorer.save(folder)
            self.guard.save(folder)
            routes = {"wording": self.wording_scores, "evidence": self.evidence_scores, "llm": self.llm_scores}
            for route, scores in routes.items():
                if scores:
                    scores.save(folder, route)
            model_folder.write_arrays(folder, "fingerprints", training=self.training_fingerprints)

            description = self.card.model_dump(mode="json") | {
                "routes": [route for route, scores in routes.items() if scores],
                "trust": self.trust and self.trust.model_dump(),
            }
            contents = json.dumps([description, model_folder.checksums(folder)])
            model_id = hashlib.sha256(contents.encode()).hexdigest()[:12]
            model_folder.write_manifest(folder, {"id": model_id} | description)
            (folder / model_folder.CARD).write_text(self.card.markdown(model_id), encoding="utf-8")

    @classmethod
    def load(cls, path: str | PathLike[str], precision: Precision = "auto") -> Self:
        folder = Path(path).expanduser()
        with model_folder.opened(folder) as description:
            card = Card.model_validate(description)
            if card.scorer not in SCORERS:
                raise InputError(f"The model in {folder} needs the scorer {card.scorer!r}. Upgrade factsieve.")
            return cls(
                card,
                resolve_name(SCORERS[card.scorer]).load(folder, precision),
                Guard.load(folder),
                HeldOut.load(folder, "wording"),
                HeldOut.load(folder, "evidence") if "evidence" in description["routes"] else None,
                model_folder.read_arrays(folder, "fingerprints")["training"],
                description["trust"] and Trust.model_validate(description["trust"]),
                HeldOut.load(folder, "llm") if "llm" in description["routes"] else None,
                str(description["id"]),
            )

    def _budget(self, max_error: float | None, fake_rate: float | None) -> tuple[float, float]:
        return (
            self.card.max_error if max_error is None else max_error,
            self.card.fake_rate if fake_rate is None else fake_rate,
        )

    def __repr__(self) -> str:
        return f"Model(id={self.id!r}, method={self.method!r})"
