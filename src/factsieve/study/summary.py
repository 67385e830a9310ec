"""Trials as a table, and the view that it recommends."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from scipy.stats import wilcoxon

from factsieve.evaluation.metrics import SIGNS, measure
from factsieve.study.trial import Trial

GOOD_ENOUGH = 0.97
"""The share of `full`'s accuracy that a recommended view keeps."""


class Row(BaseModel):
    """Means over seeds."""

    view: str
    keep: float | None
    seeds: int
    tokens: float
    shannon: float
    accuracy: float
    accuracy_interval: tuple[float, float]
    macro_f1: float
    auc: float | None
    coverage: float
    error_rate: float | None
    accuracy_ratio: float
    p_value: float | None
    """Of the difference from `full`: Wilcoxon's signed-rank test, pairing each item with itself."""
    items_per_second: float

    @property
    def name(self) -> str:
        return self.view if self.keep is None else f"{self.view} {self.keep:g}"


class Study(BaseModel):
    items: int
    rows: list[Row]
    recommended: Row

    def markdown(self) -> str:
        lines = [
            "| view | tokens | Shannon | accuracy | macro-F1 | AUC | ratio to full | p | answered | wrong | items/s |",
            "|---" * 11 + "|",
        ]
        for row in self.rows:
            low, high = row.accuracy_interval
            scores = (row.macro_f1, row.auc, row.accuracy_ratio, row.p_value, row.coverage, row.error_rate)
            cells = [
                row.name,
                f"{row.tokens:.0f}",
                f"{row.shannon:.0f}",
                f"{row.accuracy:.3f} ({low:.2f}–{high:.2f})",
            ]
            cells += ["–" if score is None else f"{score:.3f}" for score in scores]
            lines.append(f"| {' | '.join(cells)} | {row.items_per_second:.0f} |")
        best = self.recommended
        flags = f"--view {best.view}" + ("" if best.keep is None else f" --keep {best.keep:g}")
        advice = f"Recommended: `{flags}`, the fastest view with at least {GOOD_ENOUGH:.0%} of `full`'s accuracy"
        return "\n".join([*lines, "", f"{advice} on these {self.items:,} items. Views with `author` are passed over."])


def summarise(trials: Sequence[Trial], is_fake: Sequence[bool]) -> Study:
    labels = np.where(is_fake, 1, -1)
    groups: dict[tuple[str, float | None], list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.view, trial.keep), []).append(trial)
    full = _share_right(groups["full", None], labels)
    rows = [_row(group, labels, full) for group in groups.values()]
    # An author's name tends to give away the publisher, and the label with it.
    fair = [row for row in rows if row.accuracy_ratio >= GOOD_ENOUGH and "author" not in row.view]
    return Study(items=len(labels), rows=rows, recommended=max(fair or rows[:1], key=lambda row: row.items_per_second))


def _signs(values: Sequence[str | None]) -> np.ndarray:
    return np.array([SIGNS[value] for value in values])


def _share_right(trials: Sequence[Trial], labels: np.ndarray) -> np.ndarray:
    share: np.ndarray = np.mean([_signs(trial.leanings) == labels for trial in trials], axis=0)
    return share


def _row(trials: Sequence[Trial], labels: np.ndarray, full: np.ndarray) -> Row:
    measured = [
        measure(labels, _signs(trial.leanings), _signs(trial.verdicts), np.array(trial.p_fake, np.float64))
        for trial in trials
    ]

    def mean(sources: Sequence[BaseModel], field: str) -> float | None:
        values = [value for source in sources if (value := getattr(source, field)) is not None]
        return float(np.mean(values)) if values else None

    right = _share_right(trials, labels)
    return Row.model_validate(
        {
            **trials[0].model_dump(include={"view", "keep"}),
            **{field: mean(trials, field) for field in ("tokens", "shannon", "items_per_second")},
            **{field: mean(measured, field) for field in ("accuracy", "macro_f1", "auc", "coverage", "error_rate")},
            "seeds": len(trials),
            "accuracy_interval": np.mean([each.intervals["accuracy"] for each in measured], axis=0).tolist(),
            "accuracy_ratio": right.mean() / max(full.mean(), 1e-9),
            "p_value": wilcoxon(right, full).pvalue if (right != full).any() else None,
        }
    )
