"""Library entries and search results as bytes."""

from collections.abc import Iterable, Iterator

from pydantic_core import to_json
from rich.text import Text

from factsieve.cli.terminal import indented, one_line, rendered, result_console
from factsieve.cli.verdict_text import LONGEST_EXCERPT, row_name, source_line
from factsieve.library import Entry, Match
from factsieve.reading.claim_review import as_claim_review
from factsieve.types import Item

SearchResults = Iterable[tuple[Item, list[Match]]]
_NOT_STORED = {"error", "synthetic", "from_image", "columns", "unvetted"}


def entries_as_jsonl(entries: Iterable[Entry]) -> Iterator[bytes]:
    return (to_json(entry, exclude=_NOT_STORED) + b"\n" for entry in entries)


def entries_as_claim_reviews(entries: Iterable[Entry]) -> Iterator[bytes]:
    """Only what a person rated, and nothing private."""
    cases = (each for each in entries if each.kind == "case" and (each.label or each.rating) and not each.private)
    yield to_json([as_claim_review(case) for case in cases], indent=2) + b"\n"


def entries_as_text(entries: Iterable[Entry]) -> Iterator[bytes]:
    return (f"{source_line(entry)}\n  {one_line(entry.content, 100)}\n".encode() for entry in entries)


def matches_as_jsonl(results: SearchResults) -> Iterator[bytes]:
    return (to_json({"id": query.id, "matches": matches, "error": query.error}) + b"\n" for query, matches in results)


def matches_as_text(results: SearchResults) -> Iterator[bytes]:
    console = result_console()
    for query, matches in results:
        heading = f"ERROR  {query.error}" if query.error else f"“{query.content.strip()}”"
        lines = indented(console, 0, row_name(query.id), (one_line(heading, LONGEST_EXCERPT), "bold"))
        for rank, match in enumerate(matches, start=1):
            lines += indented(console, 2, (f"{rank}. ", "bold"), f"“{one_line(match.quote)}”")
            lines += indented(console, 5, (f"score {match.score:.2f} · {source_line(match)}", "dim"))
        if not matches and not query.error:
            lines += indented(console, 2, "No matches.")
        yield rendered(console, [*lines, Text()])
