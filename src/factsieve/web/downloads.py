"""Files to save."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import batched, chain
from typing import Literal

from fastapi.responses import StreamingResponse

from factsieve.presenting.spreadsheets import verdict_header, verdict_row
from factsieve.types import Verdict

TableFormat = Literal["csv", "jsonl"]

_MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson", "json": "application/ld+json"}
_ROWS_AT_ONCE = 256


def download(name: str, chunks: Iterable[bytes]) -> StreamingResponse:
    """The first chunk is read now, so that an error in it is still an error status."""
    chunks = iter(chunks)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(
        chain([next(chunks, b"")], chunks), headers=headers, media_type=_MEDIA_TYPES[name.rpartition(".")[2]]
    )


def in_bulk(rows: Iterable[bytes]) -> Iterator[bytes]:
    """Each chunk of a response costs a hop between threads."""
    return map(b"".join, batched(rows, _ROWS_AT_ONCE, strict=False))


def as_csv(verdicts: Iterable[Verdict], own: list[str]) -> Iterator[bytes]:
    return in_bulk(chain([codecs.BOM_UTF8 + verdict_header(own)], (verdict_row(own, each) for each in verdicts)))
