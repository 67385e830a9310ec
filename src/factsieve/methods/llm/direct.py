"""The method `llm`: one prompt and one call an item."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel

from factsieve.errors import InputError
from factsieve.methods.account import Account
from factsieve.methods.dossier import Dossier, Signal, gather
from factsieve.methods.llm.opinion import ask_opinions
from factsieve.methods.resources import Resources
from factsieve.methods.screen import Screen
from factsieve.methods.wording import Bound, Scored, Scorer, standing_given, standing_of
from factsieve.runtime.llm import LLM
from factsieve.runtime.spec import Precision
from factsieve.settings import Prompt, Settings
from factsieve.types import Item

_RECIPE_FILE = "prompt.json"


def ask_directly(llm: LLM, prompt: Prompt, dossiers: Sequence[Dossier], strategy: str = "") -> list[Account]:
    quotes = prompt.startswith("evidence")
    opinions = ask_opinions(
        llm, f"llm/prompts/{prompt}", dossiers, quotes=quotes, reason_first=prompt == "few-shot-cot", strategy=strategy
    )
    for opinion, dossier in zip(opinions, dossiers, strict=True):
        if prompt == "cases":
            opinion.citations = [case.citation for case in dossier.cases]
    return opinions


def shown_by(prompt: Prompt, settings: Settings, trained: int | None = None) -> int | None:
    """What the user set outranks what the model was trained with."""
    name = "top_cases" if prompt == "cases" else "top_evidence" if prompt.startswith("evidence") else None
    return getattr(settings, name) if name and (trained is None or name in settings.model_fields_set) else trained


class Recipe(BaseModel):
    prompt: Prompt
    llm: str
    """The name of the LLM that the scores were calibrated for. It is compared, never opened."""
    with_evidence: bool = False
    shown: int | None = None
    """How many cases or passages the prompt holds, if that is known."""


@dataclass(frozen=True)
class Direct:
    name: ClassVar[str] = "llm"
    calls_per_item: ClassVar[int] = 1

    recipe: Recipe
    helper: Scorer | None = None
    """The small model whose prediction SuperICL shows."""
    resources: Resources | None = None

    @property
    def notes(self) -> list[str]:
        return [f"It asks the LLM {self.recipe.llm} with the prompt '{self.recipe.prompt}'."]

    def using(self, resources: Resources) -> Bound:
        llm = resources.needed_llm(f"This model needs its LLM, {self.recipe.llm}.")
        settings = resources.settings
        prompt = settings.prompt if "prompt" in settings.model_fields_set else self.recipe.prompt
        if prompt == "supericl" and not self.helper:
            raise InputError("The prompt 'supericl' shows a small model's prediction. Name that model with --model.")
        if prompt == "cases" and not (resources.library and resources.library.holds("case")):
            raise InputError("The prompt 'cases' needs rated cases. Give them with --cases.")
        now = self.recipe.model_copy(update={"prompt": prompt, "llm": llm.name})
        now.shown = shown_by(prompt, settings, self.recipe.shown if prompt == self.recipe.prompt else None)
        trained = self.recipe.model_copy(update={"shown": now.shown} if self.recipe.shown is None else {})
        standing = standing_given(standing_of(trained, now), resources, needs_evidence=now.with_evidence)
        return Bound(replace(self, recipe=now, resources=resources), standing)

    def score(self, items: Sequence[Item]) -> Scored:
        assert self.resources and self.resources.llm
        prompt, shown = self.recipe.prompt, self.recipe.shown or 0
        dossiers = gather(
            items,
            self.resources,
            top_cases=shown * (prompt == "cases"),
            top_evidence=shown * prompt.startswith("evidence"),
        )
        if self.helper and prompt == "supericl":
            for dossier, log_odds in zip(dossiers, self.helper.score(items).log_odds.tolist(), strict=True):
                dossier.signal = Signal(log_odds)
        return Scored.of(ask_directly(self.resources.llm, prompt, dossiers), [self.name] * len(items))

    def save(self, folder: Path) -> None:
        (folder / _RECIPE_FILE).write_text(self.recipe.model_dump_json(indent=2), encoding="utf-8")
        if self.helper:
            self.helper.save(folder)

    @classmethod
    def load(cls, folder: Path, precision: Precision) -> Self:
        recipe = Recipe.model_validate_json((folder / _RECIPE_FILE).read_bytes())
        return cls(recipe, Screen.load(folder, precision) if recipe.prompt == "supericl" else None)
