"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from factsieve.errors import InputError
from factsieve.reading.claim_review import review_rows
from factsieve.reading.columns import Columns, known_names, plain_name
from factsieve.reading.opening import read_lines, read_whole
from factsieve.reading.rows import MAX_JSON_CHARACTERS, BadRow, Row, listing

# Numbers stay as written, since ids are often longer than a float holds.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_MOST_LEVELS = 1000


def _decode(text: str) -> Any:
    """The parser takes far more levels than can be written out again."""
    document = _DECODER.decode(text)
    if len(text) < 2 * _MOST_LEVELS:
        return document
    level = [document]
    for _ in range(_MOST_LEVELS + 1):
        if not (nested := [each for each in level if isinstance(each, dict | list)]):
            return document
        level = [child for each in nested for child in (each.values() if isinstance(each, dict) else each)]
    raise RecursionError


def json_line_rows(lines: Iterable[str]) -> Iterator[Row]:
    for line in lines:
        if not line or line.isspace():
            continue
        try:
            yield _as_row(_decode(line))
        except json.JSONDecodeError as error:
            yield BadRow(f"not valid JSON ({error.msg}: character {error.pos + 1})")
        except RecursionError:
            yield BadRow("nested too deeply")


def opens_a_list(path: Path) -> bool:
    """Whether a file named as JSON Lines is really one JSON list."""
    return re.match(r"\s*\[\s*(\{|$)", next(read_lines(path), "")) is not None


def json_rows(path: Path, columns: Columns) -> list[Row]:
    text = read_whole(path, MAX_JSON_CHARACTERS, "Save it as JSON Lines (.jsonl), which has no such limit.")
    try:
        document = _decode(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and "\n" not in text[: error.pos].strip():
            return list(json_line_rows(text.split("\n")))  # JSON Lines is often saved as .json
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply.") from None
    if isinstance(document, dict) and review_rows(document):
        return [document]
    if isinstance(document, dict):
        document = _unwrap(document, path, columns)
    if not isinstance(document, list):
        raise InputError(f"{path} holds a single value, not a list of objects.")
    return [_as_row(value) for value in document]


def _unwrap(document: dict[str, Any], path: Path, columns: Columns) -> list[Any]:
    """The list that an object wraps, unless the object is itself an item."""
    if _holds(document, known_names(columns, ["text"])):
        return [document]
    lists = [key for key, value in document.items() if value and isinstance(value, list)]
    wording = known_names(columns, ["text", "title"])
    likely = [key for key in lists if any(_holds(value, wording) for value in document[key][:100])]
    if len(likely) > 1:
        raise InputError(f"{path} holds several lists of items: {listing(likely)}. Give each its own file.")
    if not likely and _holds(document, wording):
        return [document]
    return list(document[(likely or lists)[0]]) if lists else [document]


def _holds(value: Any, names: set[str]) -> bool:
    return isinstance(value, dict) and any(
        plain_name(key) in names and isinstance(cell, str) for key, cell in value.items()
    )


def _as_row(value: Any) -> Row:
    return value if isinstance(value, dict) else BadRow("not a JSON object")
