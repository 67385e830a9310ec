"""Library entries and search results as bytes."""

from collections.abc import Iterable, Iterator

from pydantic_core import to_json
from rich.text import Text

from factsieve.cli.terminal import indented, rendered, result_console
from factsieve.cli.verdict_text import LONGEST_EXCERPT, row_name
from factsieve.library import Entry, Match
from factsieve.presenting.phrases import source_line
from factsieve.text.printable import one_line
from factsieve.types import Item

SearchResults = Iterable[tuple[Item, list[Match]]]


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
