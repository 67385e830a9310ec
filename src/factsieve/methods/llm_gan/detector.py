"""The method `llm-gan`: an LLM with its learned strategy, at one call an item."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from factsieve.errors import InputError
from factsieve.methods.llm_gan.players import detect
from factsieve.methods.llm_gan.strategy import Strategy
from factsieve.methods.resources import Resources
from factsieve.methods.wording import Bound, Scored, standing_of
from factsieve.runtime.llm import LLM
from factsieve.runtime.spec import Precision
from factsieve.storage import model_folder
from factsieve.types import Item

_DATA_FILE, _TEXT_FILE = "strategy.json", "strategy.md"


@dataclass(frozen=True)
class Detector:
    name: ClassVar[str] = "llm-gan"
    calls_per_item: ClassVar[int] = 1

    strategy: Strategy
    llm: LLM | None = None

    @property
    def notes(self) -> list[str]:
        return self.strategy.notes

    def using(self, resources: Resources) -> Bound:
        llm = resources.needed_llm(f"This model needs its LLM, {self.strategy.llm}.")
        return Bound(
            replace(self, llm=llm), standing_of(self.strategy, self.strategy.model_copy(update={"llm": llm.name}))
        )

    def score(self, items: Sequence[Item]) -> Scored:
        assert self.llm
        return Scored.of(
            detect(self.llm, self.strategy.language, items, self.strategy.current.text), [self.name] * len(items)
        )

    def save(self, folder: Path) -> None:
        (folder / _DATA_FILE).write_text(self.strategy.model_dump_json(indent=2), encoding="utf-8")
        (folder / _TEXT_FILE).write_text(self.strategy.markdown(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, precision: Precision) -> Self:
        strategy = Strategy.model_validate_json((folder / _DATA_FILE).read_bytes())
        if not any(version.accepted for version in strategy.versions):
            raise ValueError("no strategy")
        return cls(strategy)


def strategy_in(path: Path) -> str:
    """Of a model, for another method's LLM."""
    folder = path.expanduser()
    with model_folder.opened(folder) as description:
        if description["scorer"] != Detector.name:
            raise InputError(f"The model in {folder} has no strategy. Train one with --method llm-gan.")
        return Detector.load(folder, "auto").strategy.current.text
