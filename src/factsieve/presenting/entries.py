"""Library entries in forms that `library add` reads back."""

from collections.abc import Iterable, Iterator

from pydantic_core import to_json

from factsieve.library import Entry
from factsieve.reading.claim_review import as_claim_review

NOT_STORED = {"error", "synthetic", "from_image", "columns", "unvetted"}


def entries_as_jsonl(entries: Iterable[Entry]) -> Iterator[bytes]:
    return (to_json(entry, exclude=NOT_STORED) + b"\n" for entry in entries)


def entries_as_claim_reviews(entries: Iterable[Entry]) -> Iterator[bytes]:
    """Only what a person rated, and nothing private."""
    cases = (each for each in entries if each.kind == "case" and (each.label or each.rating) and not each.private)
    yield to_json([as_claim_review(case) for case in cases], indent=2) + b"\n"
