"""The method `rgpa`: a plan of routes, the expert, and the training items as historical cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from factsieve.errors import InputError
from factsieve.methods.account import Account
from factsieve.methods.dossier import Dossier, add_cases, gather
from factsieve.methods.resources import Resources
from factsieve.methods.rgpa.examples import Examples
from factsieve.methods.rgpa.expert import Expert
from factsieve.methods.rgpa.routing import PATHS, Journey, Plan, route
from factsieve.methods.wording import Bound, Scored, standing_of
from factsieve.runtime.encoders import embed_once
from factsieve.runtime.spec import Precision
from factsieve.settings import Routing, Settings
from factsieve.types import Highlight, Item

_PLAN_FILE = "plan.json"


def routing_of(settings: Settings, trained: Routing | None = None) -> Routing:
    """What the user set outranks what the model was trained with."""
    given = settings.model_dump(include=set(Routing.model_fields), exclude_unset=True)
    return (trained or Routing()).model_copy(update=given)


def require_a_third_path(plan: Plan) -> None:
    if not plan.judge and (not plan.routing.use_expert or plan.routing.integrated == "llm"):
        raise InputError("use_expert=false and integrated=llm need a model that is trained with --llm.")


def as_scored(journeys: Sequence[Journey], highlights: list[list[Highlight]] | None = None) -> Scored:
    return Scored.of([each.account for each in journeys if each.account], [each.stage for each in journeys], highlights)


@dataclass(frozen=True, eq=False)
class Rgpa:
    name: ClassVar[str] = "rgpa"

    plan: Plan
    expert: Expert | None = None
    examples: Examples | None = None
    resources: Resources | None = None

    @classmethod
    def untrained(cls, resources: Resources) -> Self:
        """The paper's thresholds, the library's cases, and no expert."""
        llm = resources.needed_llm("The method 'rgpa' needs a model made by train, or an LLM.")
        routing = routing_of(resources.settings).model_copy(update={"use_expert": False})
        return cls(Plan(routing=routing, judge=llm.name, strategy=resources.strategy or ""), resources=resources)

    @property
    def calls_per_item(self) -> int:
        """An evaluator for each path, then one piece of reasoning."""
        judging = len(PATHS) + 1 if self.plan.judge else 0
        return judging + (self.expert.calls_per_item if self.expert else 0)

    @property
    def notes(self) -> list[str]:
        plan = self.plan
        notes = [f"The judge is {f'the LLM {plan.judge}' if plan.judge else 'the embedded one'}."]
        if plan.first_paths:
            notes.append(f"The embedded judge first settles what it can from {' and '.join(plan.first_paths)}.")
        for path in PATHS:
            taken = f"is taken above a quality of {plan.threshold(path):g}" if plan.is_open(path) else "is never taken"
            notes.append(f"The path of {path} {taken}.")
        notes.append(f"On the third path the {'LLM has a say' if plan.llm_integrates else 'expert decides alone'}.")
        return notes + (self.expert.notes if self.expert else [])

    def using(self, resources: Resources) -> Bound:
        assert self.expert
        resources = resources if self.plan.judge else resources.for_local_models()
        judge = self.plan.judge and resources.needed_llm(f"This model's judge is the LLM {self.plan.judge}.").name
        plan = self.plan.model_copy(
            update={"judge": judge, "routing": routing_of(resources.settings, self.plan.routing)}
        )
        if resources.strategy is not None:
            plan.strategy = resources.strategy
        require_a_third_path(plan)
        expert, standing = self.expert.using(resources)
        as_trained = self.plan.model_copy(update={"routing": plan.routing})
        if "uncalibrated" in (standing_of(self.plan.routing, plan.routing), standing_of(as_trained, plan)):
            standing = "uncalibrated"
        assert isinstance(expert, Expert)
        return Bound(replace(self, plan=plan, expert=expert, resources=resources), standing)

    def score(self, items: Sequence[Item]) -> Scored:
        assert self.resources
        routing, expert = self.plan.routing, self.expert
        dossiers = gather(items, self.resources, top_cases=routing.top_cases, top_evidence=routing.top_evidence)
        if expert and self.examples:
            vectors = embed_once(
                expert.recipe.encoder, [each.query for each in dossiers], self.resources.settings.precision
            )
            for dossier, vector in zip(dossiers, vectors, strict=True):
                add_cases(dossier, self.examples.nearest(vector, routing.top_cases), self.resources, routing.top_cases)
        highlights: dict[int, list[Highlight]] = {}

        def examine(some: Sequence[Dossier]) -> list[Account]:
            assert expert
            accounts, marked = expert.examine(some)
            highlights.update(zip(map(id, some), marked, strict=True))
            return accounts

        journeys = route(dossiers, self.plan, self.resources, examine if expert and routing.use_expert else None)
        return as_scored(journeys, [highlights.get(id(dossier), []) for dossier in dossiers])

    def save(self, folder: Path) -> None:
        assert self.expert and self.examples
        (folder / _PLAN_FILE).write_text(self.plan.model_dump_json(indent=2), encoding="utf-8")
        self.expert.save(folder)
        self.examples.save(folder)

    @classmethod
    def load(cls, folder: Path, precision: Precision) -> Self:
        plan = Plan.model_validate_json((folder / _PLAN_FILE).read_bytes())
        return cls(plan, Expert.load(folder, precision), Examples.load(folder))
