"""Rows into items."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, Literal

from factsieve.errors import InputError
from factsieve.reading.columns import USUAL_COLUMNS, Columns, find_columns, missing_column, usual_columns
from factsieve.reading.dates import DateReader
from factsieve.reading.labels import read_labels
from factsieve.reading.rows import MAX_TEXT_CHARACTERS, BadRow, Row, Table, cell_text, listing
from factsieve.types import Item, Kind, Label

logger = logging.getLogger(__name__)

Purpose = Literal["check", "example"] | Kind
PLAIN_FIELDS = ("id", "title", "author", "publisher", "url", "category")
EXTRA_FIELDS: dict[Purpose, tuple[str, ...]] = {
    "check": (),
    "example": ("label",),
    "case": ("label", "rating", "kind", "expires"),
    "evidence": ("kind", "expires"),
}
ROWS_THAT_NAME_COLUMNS = 200
# Any other value marks a source as private: a word that is not understood must not let it out.
PUBLIC = ("", "0", "0.0", "false", "no", "n", "f", "public", "否")
NO_TEXT = "no text"
HALF_EMOJI = re.compile("[\ud800-\udc7f\udd00-\udfff]")
STRAY_BYTE = re.compile("[\udc80-\udcff]")


def column_names(table: Table) -> list[str]:
    head = list(islice(table.rows(), ROWS_THAT_NAME_COLUMNS))
    if not head:
        raise InputError(f"{table.name} has no rows.")
    if isinstance(head[0], BadRow) and all(isinstance(row, BadRow) for row in head):
        raise InputError(f"{table.name} has no readable rows. Row 1: {head[0].problem}.")
    return list(dict.fromkeys(chain.from_iterable(row for row in head if not isinstance(row, BadRow))))


class ItemReader:
    """Settles what a table's columns and labels mean, then reads its rows."""

    def __init__(self, table: Table, columns: Columns, purpose: Purpose, *, keep_columns: bool = False) -> None:
        if table.shape == "reviews" and purpose == "evidence":
            raise InputError(
                f"{table.name} holds fact-checked claims, mostly false ones. Add it as cases, not evidence."
            )
        columns = columns if table.shape == "rows" else USUAL_COLUMNS
        self._keep_columns = keep_columns and table.shape in ("rows", "reviews")
        self._table, self._columns, self._purpose = table, columns, purpose
        self._fields = ("text", "date", *PLAIN_FIELDS, *EXTRA_FIELDS[purpose])
        names = column_names(table)
        self._seen = set(names)
        self._privacy_columns = usual_columns("private", names)
        self._column_of = find_columns(table.name, names, columns, self._fields)
        if "text" not in self._column_of:
            if "title" not in self._column_of:
                raise missing_column(table.name, "text", names)
            logger.warning(
                "%s has no text column among %s, so only titles are read. Name one with --text-column.",
                *(table.name, listing(names)),
            )
        if purpose == "example" and "label" not in self._column_of:
            raise missing_column(table.name, "label", names)
        if table.shape == "reviews" and purpose != "case":  # a review's headline gives its verdict away
            self._column_of.pop("title", None)
        self._dates = DateReader(lambda: table.column(self._column_of["date"]))
        self._expiries = DateReader(lambda: table.column(self._column_of["expires"]))
        self._settle_columns()

    def items(self, *, number_rows: bool) -> Iterator[Item]:
        validate = Item.__pydantic_validator__.validate_python  # Item(**fields) without its overhead
        of_other_kind = 0
        for number, row in enumerate(self._table.rows(), start=1):
            if "kind" in self._column_of and self._is_other_kind(row):
                of_other_kind += 1
                continue
            fields = self._read(row)
            if self._keep_columns and not (isinstance(row, BadRow) or self._carried.issuperset(row)):
                fields["columns"] = self._own_cells(row)
            if self._table.shape == "scan":
                fields["from_image"] = True
            if "error" in fields:
                fields["error"] = f"Row {number}: {fields['error']}"
            if number_rows and not fields.get("id"):
                fields["id"] = str(number)
            yield validate(fields)
        if of_other_kind:
            logger.info(
                "%s: passed over %d rows whose kind is not %s.",
                self._table.name,
                of_other_kind,
                self._purpose,
            )
        # A plain check never uses an item's date, so it has nothing to be warned of.
        if self._dates.unread and self._purpose != "check":
            logger.warning(
                "%s: %d dates such as %s are ambiguous or unreadable, so their rows count as undated. "
                "Write dates as YYYY-MM-DD.",
                *(self._table.name, self._dates.unread, listing([self._dates.first_unread or ""])),
            )
        if self._expiries.unread:
            logger.warning("%s: %d expiry dates are unreadable, and ignored.", self._table.name, self._expiries.unread)

    def count(self) -> int:
        return sum(1 for _ in self._table.rows())

    def own_columns(self) -> list[str]:
        """Of the whole table, since a JSON row may bring a new key."""
        rows = (row for row in self._table.rows() if not isinstance(row, BadRow)) if self._keep_columns else ()
        return list({name: None for row in rows for name in row if name not in self._carried})

    def _own_cells(self, row: Mapping[str, Any]) -> dict[str, Any]:
        return {_writable(name): _writable(cell) for name, cell in row.items() if name not in self._carried}

    def _is_other_kind(self, row: Row) -> bool:
        """An exported library holds both kinds, and a document must not come back as a case."""
        if isinstance(row, BadRow):
            return False
        return row.get(self._column_of["kind"]) == ("evidence" if self._purpose == "case" else "case")

    def _settle_columns(self) -> None:
        self._plain = [(field, self._column_of[field]) for field in PLAIN_FIELDS if field in self._column_of]
        # A verdict repeats these under the same name.
        self._carried = {"id"} if "title" in self._column_of else {"id", "text"}
        self._carried = {field for field in self._carried if self._column_of.get(field) == field}
        self._labels: dict[str, Label | None] = {}
        if column := self._column_of.get("label"):
            self._labels = read_labels(
                self._table.name,
                column,
                self._table.column(column),
                self._columns.fake_label,
                fact_checks=self._purpose == "case",
            )

    def _learn_columns(self, row: Mapping[str, Any]) -> None:
        """JSON rows may bring a key, such as a title, that the first rows lacked."""
        new = [name for name in row if name not in self._seen]
        self._seen.update(new)
        for field in self._fields:
            if field not in self._column_of and (found := usual_columns(field, new)):
                self._column_of[field] = found[0]
                self._settle_columns()
        self._privacy_columns += usual_columns("private", new)

    def _read(self, row: Row) -> dict[str, Any]:
        if isinstance(row, BadRow):
            return {"error": row.problem}
        if not self._seen.issuperset(row):
            self._learn_columns(row)
        fields: dict[str, Any] = {field: cell_text(row.get(column)) for field, column in self._plain}
        text = row.get(self._column_of["text"]) if "text" in self._column_of else None
        fields["text"] = text if isinstance(text, str) and not text.isspace() else cell_text(text) or ""
        if "label" in self._column_of:
            fields |= self._label_and_rating(row)
        if problem := _mend_characters(fields) or _problem_with(text, fields):
            return {"id": fields.get("id"), "error": problem}
        if self._privacy_columns:
            marks = ((cell_text(row.get(column)) or "").casefold() for column in self._privacy_columns)
            fields["private"] = any(mark not in PUBLIC for mark in marks)
        if "date" in self._column_of and (date := cell_text(row.get(self._column_of["date"]))):
            fields["date"] = self._dates.read(date)
        if "expires" in self._column_of and (date := cell_text(row.get(self._column_of["expires"]))):
            fields["expires"] = self._expiries.read(date)
        return fields

    def _label_and_rating(self, row: Mapping[str, Any]) -> dict[str, str | None]:
        label_column = self._column_of["label"]
        written = cell_text(row.get(label_column)) or ""
        rating = written if written in self._labels else None
        if (rating_column := self._column_of.get("rating", label_column)) != label_column:
            rating = cell_text(row.get(rating_column)) or rating
        return {"label": self._labels.get(written), "rating": rating}


def _writable(cell: Any) -> Any:
    """As text that can be written out again."""
    if isinstance(cell, dict | list):
        cell = json.dumps(cell, ensure_ascii=False, default=str)
    text = cell if isinstance(cell, str) else cell_text(cell)
    return text if not text or text.isascii() else text.encode(errors="replace").decode()


def _mend_characters(fields: dict[str, Any]) -> str | None:
    """Replace what cannot be written out again. Half an emoji is harmless; a stray byte is a problem."""
    problem = None
    for field, value in fields.items():
        if value and not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                fields[field], strays = STRAY_BYTE.subn("\ufffd", HALF_EMOJI.sub("\ufffd", value))
                if strays:
                    problem = "not in the same encoding as the rest of the file"
    return problem


def _problem_with(text_cell: Any, fields: dict[str, Any]) -> str | None:
    if isinstance(text_cell, dict | list):
        return "the text is a list or an object, not a string"
    length = len(fields["text"]) + len(fields.get("title") or "")
    if length > MAX_TEXT_CHARACTERS:
        return f"over {MAX_TEXT_CHARACTERS:,} characters"
    return None if length else NO_TEXT
