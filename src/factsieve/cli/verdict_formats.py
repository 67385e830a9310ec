"""Verdicts as bytes: for a person, a program or a spreadsheet."""

import codecs
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from factsieve.cli.terminal import rendered, result_console
from factsieve.cli.verdict_text import verdict_lines
from factsieve.presenting.spreadsheets import verdict_header, verdict_row
from factsieve.types import Verdict

FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv"}


class VerdictFormat(NamedTuple):
    name: str
    header: bytes
    encode: Callable[[Verdict], bytes]


def verdict_format(name: str | None, out: Path | None, own_columns: Callable[[], list[str]] = list) -> VerdictFormat:
    """The named format, else the one that the output file's name suggests."""
    name = name or FORMAT_OF_SUFFIX.get(out.suffix.lower() if out else "", "text")
    if name == "jsonl":
        to_json = Verdict.__pydantic_serializer__.to_json
        return VerdictFormat(name, b"", lambda verdict: to_json(verdict) + b"\n")
    if name == "csv":
        # Excel needs the byte-order mark to see UTF-8. A program at the end of a pipe does not expect it.
        own = own_columns()
        return VerdictFormat(name, (codecs.BOM_UTF8 if out else b"") + verdict_header(own), partial(verdict_row, own))
    console = result_console(for_file=out is not None)
    return VerdictFormat(name, b"", lambda verdict: rendered(console, verdict_lines(console, verdict)))
