"""What a model was trained on and how it scored, as data and as text to read."""

from pydantic import BaseModel, Field

from factsieve.evaluation.calibration import CONFIDENCE
from factsieve.evaluation.report import Metrics

_SHOWN = {
    "accuracy": "Accuracy of the leaning",
    "macro_f1": "Macro-F1",
    "coverage": "Given a verdict",
    "error_rate_fake": "Wrong among fake verdicts",
    "error_rate_real": "Wrong among real verdicts",
}
_TEXTS_HELD = {"rgpa": "the training texts' openings", "llm-gan": "strategies that may quote training texts"}


class Card(BaseModel):
    method: str
    scorer: str
    max_error: float = Field(gt=0, lt=0.5)
    fake_rate: float = Field(gt=0, lt=1)
    """The share of fakes that probabilities and thresholds assume."""
    seed: int
    trained_on: list[str]
    """File names, without their folders."""
    fake_rows: int
    real_rows: int
    with_library: bool
    """Whether the bound was fitted with cases or evidence deciding first."""
    held_out: Metrics
    """How wording did on the held-out items that were left to it."""
    notes: list[str] = []

    def summary(self, model_id: str) -> str:
        return "\n".join([f"Model {model_id} ({self.method})", *self._facts()])

    def markdown(self, model_id: str) -> str:
        facts = "\n".join(line.replace("  ", "  - ", 1) if line[0] == " " else f"- {line}" for line in self._facts())
        holds = _TEXTS_HELD.get(self.scorer, "hashes of the training texts, not the texts")
        return (
            f"# factsieve model {model_id}\n\n"
            f"Method `{self.method}`. Scorer `{self.scorer}`.\n\n"
            f"{facts}\n\n"
            "The bound holds for items drawn like the training data. The thresholds were chosen on the\n"
            "held-out items, so measure on fresh ones with `factsieve evaluate`.\n\n"
            f"This folder holds {holds}.\n"
        )

    @property
    def origin(self) -> list[str]:
        sources = f" from {', '.join(self.trained_on)}" if self.trained_on else ""
        left = " that the library left to wording" if self.with_library else ""
        return [
            f"Trained on {self.fake_rows:,} fake and {self.real_rows:,} real items{sources}.",
            f"At most {self.max_error * 100:g}% of fake verdicts and of real verdicts are wrong, "
            f"at {CONFIDENCE:.0%} confidence, assuming a fake rate of {self.fake_rate * 100:.3g}%.",
            f"On {self.held_out.n:,} held-out items{left} (95% intervals):",
        ]

    @property
    def scores(self) -> list[tuple[str, float, tuple[float, float]]]:
        intervals = self.held_out.intervals
        return [
            (title, getattr(self.held_out, name), intervals[name])
            for name, title in _SHOWN.items()
            if name in intervals
        ]

    def _facts(self) -> list[str]:
        scores = (f"  {title}: {value:.1%} ({low:.1%} to {high:.1%})" for title, value, (low, high) in self.scores)
        return [*self.origin, *scores, *self.notes]
