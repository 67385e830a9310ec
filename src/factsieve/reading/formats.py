"""Choosing a reader by the file's name."""

from pathlib import Path

from factsieve.errors import InputError
from factsieve.reading.columns import Columns
from factsieve.reading.delimited import delimited_rows
from factsieve.reading.json_files import json_line_rows, json_rows, opens_a_list
from factsieve.reading.opening import read_lines, read_whole
from factsieve.reading.rows import MAX_TEXT_CHARACTERS, Table

FORMATS = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".json": "json",
    ".jsonl": "json lines",
    ".ndjson": "json lines",
    ".txt": "text",
    ".md": "text",
}


def format_of(path: Path) -> str | None:
    return FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def open_table(path: Path, columns: Columns) -> Table:
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    match format_of(path):
        case "delimited":
            return Table(str(path), lambda: delimited_rows(path, columns))
        case "json lines" if not opens_a_list(path):
            return Table(str(path), lambda: json_line_rows(read_lines(path)))
        case "json" | "json lines":
            rows = json_rows(path, columns)
        case "text":
            text = read_whole(path, MAX_TEXT_CHARACTERS, "Split it into smaller files.")
            rows = [{columns.text or "text": text.strip()}]
        case _:
            raise InputError(f"Cannot read {path}: its name must end in {', '.join(FORMATS)}, or those and .gz.")
    return Table(str(path), lambda: iter(rows))
