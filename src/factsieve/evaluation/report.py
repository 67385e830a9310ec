"""How well a model did on labelled items."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from factsieve.types import Basis, Label, Outcome


class Metrics(BaseModel):
    """A metric that the items leave undefined is None."""

    model_config = ConfigDict(allow_inf_nan=False)

    n: int
    """Items labelled fake or real."""
    accuracy: float | None
    """Of `leaning`, over all `n`. Here, in the F1 scores and in `auc`, no leaning counts as the wrong one."""
    macro_f1: float | None
    f1_real: float | None
    f1_fake: float | None
    auc: float | None
    """Of `p_fake`; a leaning without one counts as certain."""
    coverage: float | None
    """The share of `n` given a verdict of fake or real."""
    error_rate: float | None
    """The share of those verdicts that is wrong."""
    error_rate_fake: float | None
    """The same among fake verdicts alone. This and the next are what `max_error` bounds."""
    error_rate_real: float | None
    real_called_fake: float | None
    """The share of real items given the verdict fake."""
    n_unverifiable: int
    """Items labelled neither fake nor real."""
    answered_unverifiable: float | None
    """The share of those given a verdict of fake or real."""
    ece: float | None
    """Expected calibration error of `p_fake` in ten equal bins, over labelled items that have one."""
    intervals: dict[str, tuple[float, float]]
    """95% intervals, by the metric's name."""


class RouteShare(BaseModel):
    n: int
    share: float
    accuracy: float
    """Of the leaning."""


class Edited(BaseModel):
    """Shares of the real items that could be edited. Once edited, they should no longer be called real."""

    n: int
    real_before: float
    real_after: float
    fake_after: float


class Stress(BaseModel):
    restyled_by: str
    restyled: Metrics | None
    """On real items in tabloid style and fake ones in sober style."""
    edits: dict[str, Edited]


class Deletion(BaseModel):
    """The mean fall in the leaning's probability."""

    n: int
    highlighted: float
    random: float


class Explanations(BaseModel):
    quotes_verified: float | None
    deletion: Deletion | None
    judge: str | None
    criteria: dict[str, float]
    """The judge's mean scores, from 1 to 7."""


class Mistake(BaseModel):
    id: str | None
    label: Label | None
    verdict: Outcome | None
    leaning: Label | None
    p_fake: float | None
    basis: Basis
    text: str | None
    """Its opening; None if the item is private."""
    explanation: str | None
    """None if it might quote something private."""


@dataclass(frozen=True, eq=False)
class Details:
    """What a page needs beyond the metrics. It covers the items labelled fake or real."""

    test: str | None
    """The file's name."""
    items: int
    """A digest of the items, in whatever order."""
    inputs: list[Path]
    """What the evaluation read, and a page must not be written over."""
    p_fake: NDArray[np.float64]
    """Of each item; NaN where there is none."""
    is_fake: NDArray[np.bool_]
    by_route: dict[str, Metrics]
    by_category: dict[str, Metrics]
    by_length: dict[str, Metrics]
    mistakes: list[Mistake]
    """The worst: wrong verdicts, the surest first, and then wrong leanings."""


class Report(Metrics):
    model: str | None
    """The model's folder as it was named, or its id if it was given already loaded."""
    method: str
    items_per_second: float | None
    llm_calls_per_item: float
    """Counting those that the cache answered."""
    routes: dict[str, RouteShare]
    """The labelled items, by the last stage that scored them."""
    patterns: dict[str, dict[Label, float]]
    """For each pattern that the expert shows, and for any of them: the share of each label's items that deviate."""
    errors: int
    """Items whose check failed."""
    repeats_of_training: int | None
    """Items that repeat one of the model's training items; None without a model."""
    stress: Stress | None = None
    explanations: Explanations | None = None
    details: SkipJsonSchema[InstanceOf[Details] | None] = Field(default=None, exclude=True, repr=False)
    """If asked for. It is never part of the JSON."""
