"""What a method may consult beside its own weights."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from factsieve.errors import InputError
from factsieve.settings import Settings

if TYPE_CHECKING:
    from factsieve.library import Library
    from factsieve.runtime.llm import LLM


@dataclass(frozen=True)
class Resources:
    settings: Settings
    library: "Library | None" = None
    llm: "LLM | None" = None
    training: bool = False
    """Whether the items are training rows, which must not find themselves among the cases."""

    def for_local_models(self) -> "Resources":
        """With no LLM to show them to, private sources may be used."""
        return replace(self, llm=None)

    def keeps_back(self, private: bool) -> bool:
        return private and bool(self.llm and self.llm.is_remote)

    @property
    def has_evidence(self) -> bool:
        return bool(self.library and self.library.holds("evidence"))

    def needed_llm(self, why: str) -> "LLM":
        if self.llm is None:
            raise InputError(f"{why} Name one with --llm NAME, and --llm-url if it runs on a server.")
        return self.llm
