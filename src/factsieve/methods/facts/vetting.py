"""Sources that cannot settle a claim alone: a single unknown site, or one that is too old."""

import datetime as dt
from collections.abc import Sequence

from factsieve.library.entry import Entry
from factsieve.text import cues
from factsieve.text.language import detect_language
from factsieve.types import Item, domain_of

# How old a source may be for a claim about today, and for one about a state that passes.
_SHELF_LIVES: dict[cues.Cue, dt.timedelta] = {"today": dt.timedelta(days=365), "passing": dt.timedelta(days=730)}


def site_of(entry: Item) -> str:
    """The registered domain. Blogs on one host count as one, since anyone can open several."""
    from tld import get_fld

    host = domain_of(entry.url or "")
    return get_fld(f"https://{host}", fail_silently=True, search_private=False) or ".".join(host.split(".")[-2:])


def are_enough(entries: Sequence[Entry]) -> bool:
    return not all(entry.unvetted for entry in entries) or len(set(map(site_of, entries))) > 1


def is_outdated(claim: str, entry: Entry, as_of: dt.date | None) -> bool:
    age = (as_of or dt.date.today()) - entry.date if entry.date else dt.timedelta()
    return any(age > life and cues.has(cue, claim, detect_language(claim)) for cue, life in _SHELF_LIVES.items())
