"""Cases and evidence: storing and searching them."""

from factsieve.library.entry import Added, Entry, Match
from factsieve.library.library import Library

__all__ = ["Added", "Entry", "Library", "Match"]
