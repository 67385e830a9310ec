"""The checkers behind a service, each loaded once."""

import datetime as dt
import threading
from typing import NamedTuple, Protocol

from factsieve.assembly import SEARCHING
from factsieve.checker import Checker
from factsieve.library import Library
from factsieve.methods.facts import stance
from factsieve.model import Model
from factsieve.newsroom.menu import Choice, Menu, Recipe
from factsieve.runtime.llm import open_llm
from factsieve.storage.caches import noting_cache_files
from factsieve.text.language import ENGLISH
from factsieve.types import Item, Verdict

_WARM_UP = "The council opened a new bridge over the river last year."


class Checked(NamedTuple):
    verdicts: list[Verdict]
    cache_files: list[str]


class Engine(Protocol):
    @property
    def side_by_side(self) -> int:
        """How many calls at once keep it busy."""

    @property
    def batch_steps(self) -> int:
        """How many of those one batch may take."""

    def check(self, choice: Choice, items: list[Item]) -> Checked: ...

    def warm_up(self) -> None: ...


class LocalEngine:
    side_by_side, batch_steps = 2, 1

    def __init__(self, recipe: Recipe, library: Library) -> None:
        self._recipe, self._library = recipe, library
        self._models: dict[str, Model] = recipe.load_models()
        self.menu = Menu.of(recipe, self._models)
        self._llm, self._day = open_llm(recipe.settings), dt.date.today()
        self._turn = threading.Lock()
        self._checkers: dict[Choice, tuple[object, Checker]] = {}
        for choice in self.menu.choices:  # a choice that cannot work should fail at the start
            self._checker(choice)

    def check(self, choice: Choice, items: list[Item]) -> Checked:
        if self._llm and self._day != dt.date.today():  # a service has no end, so its cap on calls is per day
            self._llm.usage.calls, self._day = 0, dt.date.today()
        with noting_cache_files() as used:
            return Checked(self._checker(choice).check_many(items), sorted(used))

    def warm_up(self) -> None:
        """Load what the first check would wait for, without asking an LLM or the web."""
        for model in self._models.values():
            if model.card.scorer in ("screen", "slim", "screen+slim"):
                model.wording().judge([Item(text=_WARM_UP)])
            expert = getattr(model.scorer, "expert", model.scorer)
            if encoder := getattr(getattr(expert, "wording", expert), "slim", None):
                encoder.score([Item(text=_WARM_UP)])
        alone = self._recipe.settings.model_copy(update={"llm": None, "llm_url": None})
        Checker(library=self._library, allow_empty=True, settings=alone).check(_WARM_UP)
        if self._library.holds():
            stance.weigh([stance.Inference(_WARM_UP, _WARM_UP, ENGLISH)], alone)

    def _checker(self, choice: Choice) -> Checker:
        # Which parts a checker has depends on which kinds of entry there are.
        held = choice.method in SEARCHING and (self._library.holds("case"), self._library.holds("evidence"))
        with self._turn:
            if choice not in self._checkers or self._checkers[choice][0] != held:
                checker = Checker(
                    self._models.get(choice.model),
                    self._library,
                    self._llm,
                    method=choice.method,
                    web=self._recipe.web and choice.method == "auto",
                    allow_empty=True,
                    settings=self._recipe.settings,
                )
                self._checkers[choice] = (held, checker)
            return self._checkers[choice][1]
