"""Whole sources in memory: labelled items to learn from, and entries for the library."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from factsieve import progress
from factsieve.errors import InputError
from factsieve.reading.batches import files_in, is_folder
from factsieve.reading.columns import FLAGGED_FIELDS, USUAL_COLUMNS, Columns, named_column
from factsieve.reading.formats import DOCUMENTS, format_of
from factsieve.reading.items import NO_TEXT, ItemReader, Purpose, column_names
from factsieve.reading.rows import Table, listing
from factsieve.reading.tables import open_table
from factsieve.types import Item, Kind

logger = logging.getLogger(__name__)

Source = str | Path | Iterable[Item | Mapping[str, Any]]
IN_MEMORY = "The data"


def load_labelled(source: Source, columns: Columns = USUAL_COLUMNS) -> list[Item]:
    """Items to train on or to evaluate with. Unreadable rows are dropped; rows with no label are kept."""
    name, items = _load(source, columns, "example")
    if unlabelled := sum(item.label is None and item.rating is None for item in items):
        logger.warning("%s: %s no label.", name, _rows_have(unlabelled))
    _report_neither(name, items, logging.WARNING)
    return items


def load_entries(source: Source, columns: Columns, kind: Kind) -> list[Item]:
    """Cases or documents from a file, a folder of files or memory. Rows without an id get none."""
    if is_folder(source):
        return _load_folder(Path(str(source)), columns, kind)
    name, items = _load(source, columns, kind)
    if kind == "evidence":
        return [item.model_copy(update={"label": None, "rating": None}) for item in items]
    _report_neither(name, items, logging.INFO)  # a mixed rating is ordinary in a fact-check
    if unrated := sum(item.label is None and item.rating is None for item in items):
        logger.info("%s: %s no rating, and can only serve as leads.", name, _rows_have(unrated))
    return items


def _load_folder(folder: Path, columns: Columns, kind: Kind) -> list[Item]:
    """A document that cannot be read is left out. A table that cannot stops everything, as it may hold thousands."""
    files, items = files_in(folder), []
    with progress.task("Reading files", len(files)) as advance:
        for path in files:
            try:
                items += load_entries(path, columns, kind)
            except InputError as error:
                if format_of(path) not in DOCUMENTS.values():
                    raise
                logger.warning("%s It is left out.", error)
            advance(1)
    if not items:
        raise InputError(f"No file in {folder} could be read.")
    return items


def _load(source: Source, columns: Columns, purpose: Purpose) -> tuple[str, list[Item]]:
    if isinstance(source, str | Path):
        name, items = str(source), _read(open_table(source, columns, rated=purpose != "evidence"), columns, purpose)
    else:
        name, items = IN_MEMORY, _from_memory(list(source), columns, purpose)
    errors = [item.error for item in items if item.error and not item.error.endswith(NO_TEXT)]
    usable = [item for item in items if not item.error and item.content.strip()]
    if items and not usable:
        raise InputError(f"{name} has no row with readable text." + (f" {errors[0]}." if errors else ""))
    if textless := len(items) - len(usable) - len(errors):
        logger.warning("%s: %s no text; left out.", name, _rows_have(textless))
    if errors:
        logger.warning("%s: %s an error; left out. %s.", name, _rows_have(len(errors)), errors[0])
    return name, usable


def _read(table: Table, columns: Columns, purpose: Purpose) -> list[Item]:
    if purpose != "example" and table.shape == "rows":
        columns = _that_exist(columns, table, purpose)
    return list(ItemReader(table, columns, purpose).items(number_rows=purpose == "example"))


def _from_memory(rows: list[Item | Mapping[str, Any]], columns: Columns, purpose: Purpose) -> list[Item]:
    """Items are taken as they are; mappings are read like the rows of a file."""
    mappings = [row for row in rows if isinstance(row, Mapping)]
    items = [row for row in rows if isinstance(row, Item)]
    if len(mappings) + len(items) < len(rows):
        raise InputError("Each row must be an Item or a mapping such as {'text': …, 'label': …}.")
    if not mappings:
        return items
    read = iter(_read(Table(IN_MEMORY, lambda: iter(mappings)), columns, purpose))
    in_order = (row if isinstance(row, Item) else next(read, None) for row in rows)
    return [item for item in in_order if item is not None]


def _that_exist(columns: Columns, table: Table, purpose: Purpose) -> Columns:
    """One set of flags serves every file of a command, so a library file need not have the columns named."""
    names = column_names(table)
    for field in FLAGGED_FIELDS:
        name = getattr(columns, field)
        if name and named_column(name, names) is None:
            columns = replace(columns, **{field: None})
            if (field, purpose) != ("label", "evidence"):
                logger.warning("%s has no column %r; looking for the %s by its usual names.", table.name, name, field)
    return columns


def _report_neither(name: str, items: list[Item], level: int) -> None:
    ratings = Counter(item.rating for item in items if item.label is None and item.rating)
    if ratings:
        values = listing(value for value, _ in ratings.most_common())
        logger.log(
            level,
            "%s: %s a label that is neither fake nor real: %s.",
            name,
            _rows_have(ratings.total()),
            values,
        )


def _rows_have(count: int) -> str:
    return "1 row has" if count == 1 else f"{count:,} rows have"
