"""Choosing RGPA's thresholds, and how far to trust each path, on items that nothing else has seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.stats import binom

from factsieve.evaluation.calibration import fit_sigmoid
from factsieve.methods.account import Account
from factsieve.methods.blend import fit_blend
from factsieve.methods.dossier import Dossier
from factsieve.methods.rgpa.judges import Judge, LLMJudge, Path
from factsieve.methods.rgpa.routing import NEVER, PAPER_THRESHOLDS, PATHS, Plan, Scale, has_material

_CANDIDATES = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, NEVER)
_FEWEST_TO_SCALE = 10
_SIGNIFICANCE = 0.05


@dataclass
class Trial:
    """One item sent down every path."""

    qualities: dict[Path, float]
    scores: dict[str, float]
    error: str | None = None

    def note(self, stage: str, opinion: Account) -> None:
        self.scores[stage], self.error = opinion.log_odds, self.error or opinion.error


def try_every_path(dossiers: Sequence[Dossier], plan: Plan, judge: Judge) -> list[Trial]:
    trials = {id(dossier): Trial({}, {}) for dossier in dossiers}
    for path in filter(plan.is_open, PATHS):
        some = [dossier for dossier in dossiers if has_material(path, dossier)]
        lowest, unasked = min(plan.threshold(path), *_CANDIDATES), []
        for dossier, assessment in zip(some, judge.assess(path, some) if some else (), strict=True):
            trial = trials[id(dossier)]
            trial.qualities[path], trial.error = assessment.quality, trial.error or assessment.error
            if assessment.quality > lowest and assessment.opinion:
                trial.note(path, assessment.opinion)
            elif assessment.quality > lowest:
                unasked.append(dossier)
        for dossier, opinion in zip(unasked, judge.reason(path, unasked) if unasked else (), strict=True):
            trials[id(dossier)].note(path, opinion)
    if isinstance(judge, LLMJudge) and (plan.routing.integrated != "expert" or not plan.routing.use_expert):
        for dossier, opinion in zip(dossiers, judge.integrate(dossiers), strict=True):
            trials[id(dossier)].note("integrated", opinion)
    return list(trials.values())


def choose(plan: Plan, trials: Sequence[Trial], expert: np.ndarray, is_fake: np.ndarray) -> Plan:
    """The thresholds that err least; among equals, those nearest to the paper's."""
    scores = {stage: np.array([each.scores.get(stage, np.nan) for each in trials]) for stage in (*PATHS, "integrated")}
    scales = {stage: scale for stage, column in scores.items() if (scale := _scale(column, is_fake))}
    asked = not np.isnan(scores["integrated"]).any()
    blend = fit_blend(expert, scores["integrated"], is_fake) if asked else None
    plan = plan.model_copy(update={"scales": plan.scales | scales, "blend": blend})
    llm = scores["integrated"].tolist() if plan.llm_integrates else [None] * len(trials)
    third = np.array([plan.integrated(*both) for both in zip(expert.tolist(), llm, strict=True)])
    qualities = {path: np.array([each.qualities.get(path, 0.0) for each in trials]) for path in PATHS}

    def mistakes(thresholds: dict[Path, float]) -> np.ndarray:
        tried, final = plan.model_copy(update={"thresholds": thresholds}), third
        for path in reversed(PATHS):
            final = np.where(qualities[path] > tried.threshold(path), plan.scale(path).of(scores[path]), final)
        return np.asarray((final > 0) != is_fake)

    def badness(thresholds: dict[Path, float]) -> tuple[int, float]:
        return int(mistakes(thresholds).sum()), sum(abs(thresholds[path] - PAPER_THRESHOLDS[path]) for path in PATHS)

    # A path whose judge was not shown to tell fake from real stays shut.
    options = [_CANDIDATES if path in scales and scales[path].slope else (NEVER,) for path in PATHS]
    best = min((dict(zip(PATHS, pair, strict=True)) for pair in product(*options)), key=badness)
    shut = dict.fromkeys(PATHS, NEVER)
    displaces_the_expert = plan.judge and plan.routing.use_expert and plan.routing.integrated != "llm"
    if displaces_the_expert and not _clearly_fewer(mistakes(best), mistakes(shut)):
        best = shut
    return plan.model_copy(update={"thresholds": best})


def _clearly_fewer(mistakes: np.ndarray, otherwise: np.ndarray) -> bool:
    """A sign test. The best of many thresholds is nearly always a little ahead by luck."""
    mended, spoiled = int(np.sum(otherwise & ~mistakes)), int(np.sum(mistakes & ~otherwise))
    return bool(binom.sf(mended - 1, mended + spoiled, 0.5) < _SIGNIFICANCE)


def _scale(scores: np.ndarray, is_fake: np.ndarray) -> Scale | None:
    known = ~np.isnan(scores)
    return Scale(*fit_sigmoid(scores[known], is_fake[known])) if known.sum() >= _FEWEST_TO_SCALE else None
