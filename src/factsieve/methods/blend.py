"""Adding a second score to a first, where held-out items show that it helps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Scores = NDArray[np.float64]

_SIGNIFICANCE = 0.01


class Blend(BaseModel):
    first: float = 1.0
    second: float = 0.0
    bias: float = 0.0

    def of(self, first: Any, second: Any) -> Any:
        return self.first * first + self.second * second + self.bias


class Trust(BaseModel):
    """What validation showed of an LLM's second opinion."""

    llm: str
    """Its name, which is compared and never opened."""
    blend: Blend | None = None
    with_evidence: bool = False
    strategy: str = ""

    @property
    def note(self) -> str:
        worth = "counts" if self.blend else "was not shown to help, and counts only with a verified quote"
        return f"Where wording is unsure, the opinion of the LLM {self.llm} {worth}."


def fit_blend(first: Scores, second: Scores, is_fake: NDArray[np.bool_]) -> Blend | None:
    """Gives log-odds. None unless adding the second score fits clearly better and errs less."""
    from scipy.stats import chi2
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import log_loss

    if len(set(is_fake)) < 2:
        return None
    alone, both = first[:, None], np.column_stack([first, second])
    before, after = (LogisticRegression(alpha=0.01, max_iter=1000).fit(scores, is_fake) for scores in (alone, both))
    losses = log_loss(is_fake, before.predict_proba(alone)), log_loss(is_fake, after.predict_proba(both))
    clearly = chi2.sf(2 * len(is_fake) * (losses[0] - losses[1]), 1) < _SIGNIFICANCE
    if not clearly or after.coef_[0, 1] <= 0 or after.score(both, is_fake) <= before.score(alone, is_fake):
        return None
    return Blend(first=after.coef_[0, 0], second=after.coef_[0, 1], bias=after.intercept_[0])
