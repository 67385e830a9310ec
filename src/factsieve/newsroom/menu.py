"""The methods and models that a service offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel

from factsieve.assembly import METHODS, choose_method
from factsieve.errors import InputError
from factsieve.evaluation.calibration import Calibration, HeldOut
from factsieve.evaluation.card import Card
from factsieve.methods.llm_gan.strategy import Strategy
from factsieve.model import Model
from factsieve.settings import Settings

NO_MODEL = ""


class Choice(NamedTuple):
    method: str
    model: str = NO_MODEL


@dataclass(frozen=True)
class Recipe:
    """All that a process needs in order to give the same verdicts as any other."""

    settings: Settings
    folders: Sequence[Path] = ()
    web: bool = False
    method: str | None = None
    """For requests that name none."""

    def load_models(self) -> dict[str, Model]:
        """By their folders' names."""
        models: dict[str, Model] = {}
        for folder in dict.fromkeys(each.expanduser().resolve() for each in self.folders):
            model = Model.load(folder, self.settings.precision)
            models[f"{folder.name}-{model.id}" if folder.name in models else folder.name] = model
        return models


class ModelSummary(BaseModel):
    name: str
    id: str
    card: Card
    strategy: Strategy | None
    borrowed_strategy: str | None
    """The text that its LLM is given, if another model learned it."""


@dataclass(frozen=True, eq=False)
class Menu:
    choices: list[Choice]
    """The most thorough first."""
    models: dict[str, ModelSummary]
    held_out: dict[str, tuple[HeldOut, Calibration]]
    web: bool
    llm: str | None
    method: str | None

    @classmethod
    def of(cls, recipe: Recipe, models: dict[str, Model]) -> Self:
        choices = [
            Choice(method, name)
            for name, model in models.items()
            for method in dict.fromkeys(("auto", model.card.scorer))
            if method in METHODS
        ]
        choices += map(Choice, ("auto", "rgpa", "llm") if recipe.settings.llm else ("auto",))
        summaries = {
            name: ModelSummary(
                name=name,
                id=model.id,
                card=model.card,
                strategy=getattr(model.scorer, "strategy", None),
                borrowed_strategy=(model.trust and model.trust.strategy) or None,
            )
            for name, model in models.items()
        }
        held_out = {name: (model.wording_scores, model.wording().calibration) for name, model in models.items()}
        menu = cls(choices, summaries, held_out, recipe.web, recipe.settings.llm, recipe.method)
        menu.choose()  # a default that is not on offer fails now
        return menu

    @cached_property
    def plots(self) -> dict[str, dict[str, str]]:
        """For each model, SVG charts of how its wording did on held-out items."""
        from factsieve.evaluation.plots import calibration_svg, coverage_svg

        drawn = {}
        for name, (held_out, calibration) in self.held_out.items():
            series = {name: (calibration.probability(held_out.scores), held_out.is_fake)}
            drawn[name] = {"calibration": calibration_svg(series), "coverage": coverage_svg(series)}
        return drawn

    def choose(self, method: str | None = None, model: str | None = None) -> Choice:
        """What is left out is as on the command line: the first model, with its own method."""
        if model and model not in self.models:
            raise InputError(f"There is no model {model!r}. The models are: {', '.join(self.models) or 'none'}.")
        if (method := method or self.method) is None:
            model = next(iter(self.models), NO_MODEL) if model is None else model
            card = self.models[model].card if model else None
            method = choose_method(None, card, with_sources=self.web)
        for choice in self.choices:
            if choice.method == method and model in (None, choice.model):
                return choice
        offered = ", ".join(f"{each.method} with {each.model or 'no model'}" for each in self.choices)
        raise InputError(
            f"The method {method!r} is not on offer{f' with {model}' if model else ''}. These are: {offered}."
        )
