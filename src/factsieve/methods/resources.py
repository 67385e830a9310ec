"""What a method may consult beside its own weights."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from factsieve.errors import InputError
from factsieve.methods.budget import Budget
from factsieve.settings import Settings
from factsieve.types import Item

if TYPE_CHECKING:
    from factsieve.library import Library
    from factsieve.methods.llm_gan.hardening import Hardener
    from factsieve.runtime.llm import LLM


@dataclass(frozen=True)
class Resources:
    settings: Settings
    library: Library | None = None
    llm: LLM | None = None
    training: bool = False
    """Whether the items are training rows, which must not find themselves among the cases."""
    strategy: str | None = None
    """LLM-GAN's, for the LLM that reasons."""
    real_news: Sequence[Item] = ()
    hardener: Hardener | None = None
    budget: Budget = field(default_factory=Budget)

    def hardened(self, items: Sequence[Item]) -> Sequence[Item]:
        return self.hardener.extend(items) if self.hardener else items

    def for_local_models(self) -> Resources:
        """With no LLM to show them to, private sources may be used."""
        return replace(self, llm=None)

    def keeps_back(self, private: bool) -> bool:
        return private and bool(self.llm and self.llm.is_remote)

    @property
    def has_evidence(self) -> bool:
        return bool(self.library and self.library.holds("evidence"))

    def needed_llm(self, why: str) -> LLM:
        if self.llm is None:
            raise InputError(f"{why} Name one with --llm NAME, and --llm-url if it runs on a server.")
        return self.llm
