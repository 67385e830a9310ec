"""RGPA's three paths: cases if they are good enough, else evidence if that is, else integrated reasoning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic import BaseModel

from factsieve.methods.account import Account
from factsieve.methods.blend import Blend
from factsieve.methods.dossier import Dossier, Signal
from factsieve.methods.resources import Resources
from factsieve.methods.rgpa.judges import EmbeddedJudge, Judge, LLMJudge, Path
from factsieve.settings import Routing
from factsieve.types import Cost, RouteStep

PATHS: tuple[Path, ...] = ("cases", "evidence")
PAPER_THRESHOLDS: dict[Path, float] = {"cases": 0.75, "evidence": 0.9}
NEVER = 1.0


class Scale(NamedTuple):
    """Turns one path's scores into log-odds, so that all paths compare."""

    slope: float = 1.0
    intercept: float = 0.0

    def of(self, score: Any) -> Any:
        return self.slope * score + self.intercept


class Plan(BaseModel):
    """What training chose."""

    routing: Routing
    judge: str | None
    """The LLM's name, or None for the embedded judge. It is compared, never opened."""
    strategy: str = ""
    thresholds: dict[Path, float] = PAPER_THRESHOLDS
    scales: dict[str, Scale] = {}
    blend: Blend | None = None
    """Of the expert and the LLM on the third path, if validation showed that the LLM adds something."""
    first: Plan | None = None
    """The embedded judge's, which settles what it can before the LLM is asked."""

    def _given_threshold(self, path: Path) -> float | None:
        return self.routing.case_threshold if path == "cases" else self.routing.evidence_threshold

    def threshold(self, path: Path) -> float:
        given = self._given_threshold(path)
        return self.thresholds[path] if given is None else given

    @property
    def first_paths(self) -> list[Path]:
        """A threshold that the user sets leaves its path to the LLM alone, as in the paper."""
        return [
            path for path in PATHS if self.first and self.first.is_open(path) and self._given_threshold(path) is None
        ]

    @property
    def judge_has_a_say(self) -> bool:
        return self.llm_integrates or any(map(self.is_open, PATHS))

    def is_open(self, path: Path) -> bool:
        top = self.routing.top_cases if path == "cases" else self.routing.top_evidence
        return bool(top) and self.threshold(path) < NEVER

    @property
    def llm_integrates(self) -> bool:
        mode = self.routing.integrated
        return bool(self.judge) and (
            not self.routing.use_expert or mode == "llm" or (mode == "validated" and bool(self.blend))
        )

    def scale(self, stage: str) -> Scale:
        return self.scales.get(stage, Scale())

    def integrated(self, expert: float | None, llm: float | None) -> float:
        if llm is None:
            return float(self.scale("expert").of(expert or 0.0))
        if expert is not None and self.blend and self.routing.integrated == "validated" and self.routing.use_expert:
            return float(self.blend.of(expert, llm))
        return float(self.scale("integrated").of(llm))


def judge_for(plan: Plan, resources: Resources) -> Judge:
    return (
        LLMJudge(resources.llm, plan.routing, plan.strategy)
        if plan.judge and resources.llm
        else EmbeddedJudge(resources)
    )


def has_material(path: Path, dossier: Dossier) -> bool:
    return bool(dossier.cases if path == "cases" else dossier.documents)


@dataclass
class Journey:
    """One item on its way down the paths."""

    dossier: Dossier
    route: list[RouteStep]
    cost: Cost
    stage: str = ""
    account: Account | None = None

    def end(self, stage: str, account: Account, log_odds: float) -> None:
        self.stage, self.account = stage, replace(account, log_odds=log_odds, route=self.route, cost=self.cost)


def route(
    dossiers: Sequence[Dossier],
    plan: Plan,
    resources: Resources,
    examine: Callable[[Sequence[Dossier]], Sequence[Account]] | None,
) -> list[Journey]:
    """`examine` is the expert, which sees only what reaches the third path."""
    journeys, judge = set_out(dossiers, plan, resources), judge_for(plan, resources)
    for path in filter(plan.is_open, PATHS):
        _try_path(path, journeys, plan, judge)
    if waiting := [each for each in journeys if not each.account]:
        _integrate(waiting, plan, judge, examine([each.dossier for each in waiting]) if examine else None)
    return journeys


def set_out(dossiers: Sequence[Dossier], plan: Plan, resources: Resources) -> list[Journey]:
    """Where an LLM is the judge, the journeys that the embedded judge can end are ended."""
    journeys = [Journey(dossier, [], Cost()) for dossier in dossiers]
    for path in plan.first_paths:
        assert plan.first
        _try_path(path, journeys, plan.first, EmbeddedJudge(resources), "embedded ")
    return journeys


def _try_path(path: Path, journeys: Sequence[Journey], plan: Plan, judge: Judge, prefix: str = "") -> None:
    journeys = [each for each in journeys if not each.account and has_material(path, each.dossier)]
    if not journeys:
        return
    stage, passed = f"{prefix}reasoning from {path}", []
    for journey, assessment in zip(journeys, judge.assess(path, [each.dossier for each in journeys]), strict=True):
        journey.cost += assessment.cost
        journey.route.append(
            RouteStep(stage=f"{prefix}quality of {path}", score=assessment.quality, threshold=plan.threshold(path))
        )
        if assessment.error:
            journey.end(stage, Account(error=assessment.error), 0.0)
        elif assessment.quality > plan.threshold(path):
            if assessment.opinion:
                journey.end(stage, assessment.opinion, plan.scale(path).of(assessment.opinion.log_odds))
            else:
                passed.append(journey)
    for journey, opinion in zip(
        passed, judge.reason(path, [each.dossier for each in passed]) if passed else (), strict=True
    ):
        journey.cost += opinion.cost
        journey.end(stage, opinion, plan.scale(path).of(opinion.log_odds))


def _integrate(journeys: Sequence[Journey], plan: Plan, judge: Judge, examined: Sequence[Account] | None) -> None:
    pairs = []
    for at, journey in enumerate(journeys):
        expert = examined[at] if examined else None
        if expert:
            journey.cost += expert.cost
            journey.dossier.signal = Signal(plan.scale("expert").of(expert.log_odds), expert.patterns)
        if expert and (expert.error or not plan.llm_integrates):
            journey.end("expert", expert, plan.integrated(expert.log_odds, None))
        else:
            pairs.append((journey, expert))
    if not pairs:
        return
    assert isinstance(judge, LLMJudge)
    for (journey, expert), opinion in zip(
        pairs, judge.integrate([journey.dossier for journey, _ in pairs]), strict=True
    ):
        journey.cost += opinion.cost
        if expert:
            opinion.patterns, opinion.explanation = expert.patterns, f"{expert.explanation} {opinion.explanation}"
        journey.end(
            "integrated reasoning", opinion, plan.integrated(expert.log_odds if expert else None, opinion.log_odds)
        )
