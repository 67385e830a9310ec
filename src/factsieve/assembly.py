"""Which parts a method is made of, given a model, a library and an LLM."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from factsieve.errors import InputError
from factsieve.evaluation.calibration import Calibration
from factsieve.evaluation.card import Card
from factsieve.methods.resources import Resources
from factsieve.methods.wording import Consulting, Scorer, Uncalibrated, Wording, standing_given
from factsieve.model import Model
from factsieve.runtime.llm import LLM
from factsieve.settings import Settings

if TYPE_CHECKING:
    from factsieve.library import Library
    from factsieve.library.web import WebSource
    from factsieve.methods.facts import Router
    from factsieve.methods.facts.online import OnlineRouter
    from factsieve.methods.llm.second_opinion import SecondOpinion

logger = logging.getLogger(__name__)

METHODS = ("auto", "screen", "slim", "rgpa", "llm", "llm-gan")
SEARCHING = ("auto", "rgpa", "llm")
"""The methods that may consult a library."""
ASKING = (*SEARCHING, "llm-gan")
"""The methods that may consult an LLM."""


@dataclass(frozen=True)
class Parts:
    router: Router | OnlineRouter | None = None
    wording: Wording | Uncalibrated | None = None
    evidence_calibration: Calibration | None = None
    second_opinion: SecondOpinion | None = None

    @cached_property
    def wording_calls(self) -> int:
        scorer = self.wording.scorer if self.wording else None
        return scorer.calls_per_item if isinstance(scorer, Consulting) else 0

    @cached_property
    def calls_per_item(self) -> int:
        """To an LLM, at most."""
        return self.wording_calls + bool(self.second_opinion)

    @cached_property
    def is_slow(self) -> bool:
        return bool(self.router) or self._consults

    @cached_property
    def is_brisk(self) -> bool:
        """Slow only for its library, which a quick model's verdicts spare most of the work."""
        return bool(self.router and self.wording) and not self._consults

    @cached_property
    def _consults(self) -> bool:
        return bool(self.second_opinion or (self.wording and isinstance(self.wording.scorer, Consulting)))


def choose_method(method: str | None, card: Card | None, *, with_sources: bool) -> str:
    usable = card and (card.method in SEARCHING or not with_sources)
    method = method or (card.method if card and usable else "auto")
    if method not in METHODS:
        raise InputError(f"There is no method '{method}'. Choose from: {', '.join(METHODS)}.")
    if card and method not in ("auto", "llm", card.scorer):
        raise InputError(
            f"This model's scorer is '{card.scorer}'. For the method '{method}', train one with --method {method}."
        )
    if with_sources and method not in SEARCHING:
        raise InputError(f"The method '{method}' never searches cases or evidence. Use --method auto.")
    return method


def gather_resources(settings: Settings, library: Library | None, llm: LLM | None) -> Resources:
    if not (settings.strategy and llm):
        return Resources(settings, library, llm)
    from factsieve.methods.llm_gan.detector import strategy_in

    return Resources(settings, library, llm, strategy=strategy_in(settings.strategy))


def assemble(method: str, model: Model | None, resources: Resources, web: bool | Sequence[WebSource]) -> Parts:
    if web and method != "auto":
        raise InputError(f"The method '{method}' never searches the web. Use --method auto.")
    budget = resources.settings.model_dump(include={"max_error", "fake_rate"}, exclude_unset=True)
    if method == "llm" and not (model and model.card.scorer == "llm"):
        return Parts(wording=Uncalibrated(_prompted(model, resources)))
    if method == "rgpa" and not model:
        from factsieve.methods.rgpa.scorer import Rgpa

        return Parts(wording=Uncalibrated(Rgpa.untrained(resources)))
    parts = Parts(wording=_bound(model.wording(**budget), resources) if model else None)
    if method == "auto" and (resources.library or web):
        # Evidence from the web is not what the model was calibrated on.
        calibration = model.evidence_calibration(**budget) if model and not web else None
        parts = replace(parts, router=_router(resources, web), evidence_calibration=calibration)
    if resources.llm and not parts.calls_per_item:
        if method == "auto":
            parts = replace(parts, second_opinion=_second_opinion(model, resources, budget))
        elif model:
            logger.warning("The model was trained without an LLM, so none is asked. Train it with --llm.")
    if parts == Parts():
        raise InputError(_nothing_to_consult(method))
    return parts


def _router(resources: Resources, web: bool | Sequence[WebSource]) -> Router | OnlineRouter:
    settings = resources.settings
    if not web:
        from factsieve.methods.facts import Router

        assert resources.library
        return Router(resources.library, settings)
    from factsieve.library.web.search import Web, configured_sources
    from factsieve.methods.facts.online import OnlineRouter

    return OnlineRouter(
        resources.library, Web(configured_sources(settings) if web is True else web, settings), settings
    )


def _bound(wording: Wording, resources: Resources) -> Wording | Uncalibrated:
    if not isinstance(wording.scorer, Consulting):
        return wording
    scorer, standing = wording.scorer.using(resources)
    if standing == "uncalibrated":
        return Uncalibrated(scorer, wording.calibration)
    return replace(wording, scorer=scorer, bounded=standing == "calibrated")


def _prompted(model: Model | None, resources: Resources) -> Scorer:
    """A model beside a direct prompt is the small model of SuperICL."""
    from factsieve.methods.llm.direct import Direct, Recipe

    settings, llm = resources.settings, resources.needed_llm("The method 'llm' needs an LLM.")
    prompt = "supericl" if model and "prompt" not in settings.model_fields_set else settings.prompt
    if model and prompt != "supericl":
        logger.warning("Only the prompt 'supericl' uses a model that was not trained with --method llm.")
    helper = _bound(model.wording(), resources).scorer if model and prompt == "supericl" else None
    return Direct(Recipe(prompt=prompt, llm=llm.name), helper).using(resources).scorer


def _second_opinion(model: Model | None, resources: Resources, budget: dict[str, Any]) -> SecondOpinion:
    from factsieve.methods.llm.second_opinion import SecondOpinion

    assert resources.llm
    name = resources.llm.name
    if model and model.trust and resources.strategy is None:
        resources = replace(resources, strategy=model.trust.strategy)
    if model and model.trust and (model.trust.llm, model.trust.strategy) == (name, resources.strategy):
        bounded = standing_given("calibrated", resources, needs_evidence=model.trust.with_evidence) == "calibrated"
        return SecondOpinion(resources, model.trust.blend, model.llm_calibration(**budget), bounded)
    if model:
        logger.info(
            "The model was not trained with this LLM and strategy, so its opinion counts only with a verified quote."
        )
    return SecondOpinion(resources)


def _nothing_to_consult(method: str) -> str:
    flag = "" if method == "auto" else f" --method {method}"
    train = f"train a model with `factsieve train FILE --out DIR{flag}` and pass --model DIR"
    if method != "auto":
        return f"The method '{method}' needs a model: {train}."
    return (
        "There is nothing to check against. Add fact-checks with `factsieve library add FILE --as cases`, "
        "search the web with --web, "
        f"or {train}. To see an example, run `factsieve demo`."
    )
