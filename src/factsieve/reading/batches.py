"""The items to check in a file, a folder, a link or standard input."""

import logging
from collections.abc import Iterator
from pathlib import Path

from factsieve.errors import InputError
from factsieve.net.addresses import is_link
from factsieve.reading.columns import USUAL_COLUMNS, Columns
from factsieve.reading.formats import FORMATS, TABLES, format_of
from factsieve.reading.items import ItemReader
from factsieve.reading.rows import listing
from factsieve.reading.tables import open_table
from factsieve.storage.paths import is_file
from factsieve.types import Item

logger = logging.getLogger(__name__)


def read_items(
    source: str | Path, columns: Columns = USUAL_COLUMNS, *, labels: bool = False, number_rows: bool = True
) -> Iterator[Item]:
    """Stream one item for each row, in order. A row that cannot be read gives an item with `error` set.

    A row without an id gets its number, unless `number_rows` is false.
    """
    return Batch(source, columns, labels=labels).items(number_rows=number_rows)


class Batch:
    """Can be gone through more than once. In a folder, a file that cannot be read is one item with an error."""

    def __init__(
        self, source: str | Path, columns: Columns, *, labels: bool = False, keep_columns: bool = False
    ) -> None:
        self._columns, self._labels, self._keep_columns = columns, labels, keep_columns
        self._folder = Path(source) if is_folder(source) else None
        self._files = files_in(self._folder) if self._folder else []
        self._reader = None if self._folder else self._open(source)

    def items(self, *, number_rows: bool = True) -> Iterator[Item]:
        if self._reader:
            yield from self._reader.items(number_rows=number_rows)
        for path in self._files:
            name = path.relative_to(self._folder or "").as_posix()
            try:
                for number, item in enumerate(self._open(path).items(number_rows=False), start=1):
                    item.id = item.id or (f"{name}:{number}" if _is_table(path) else name)
                    yield item
            except InputError as error:
                yield Item(id=name, error=str(error))

    def count(self) -> int:
        """Without reading any document."""
        readers = self._tables()
        return sum(reader.count() for reader in readers) + sum(not _is_table(path) for path in self._files)

    def own_columns(self) -> list[str]:
        return list(dict.fromkeys(name for reader in self._tables() for name in reader.own_columns()))

    def _tables(self) -> Iterator[ItemReader]:
        yield from [self._reader] if self._reader else []
        for path in filter(_is_table, self._files):
            try:
                yield self._open(path)
            except InputError:
                continue  # it is reported as an item

    def _open(self, source: str | Path) -> ItemReader:
        table = open_table(source, self._columns, rated=self._labels)
        return ItemReader(table, self._columns, "example" if self._labels else "check", keep_columns=self._keep_columns)


def is_folder(source: object) -> bool:
    return isinstance(source, str | Path) and not is_link(source) and Path(source).is_dir()


def files_in(folder: Path) -> list[Path]:
    """Not hidden files, Office's lock files, or what a browser saves beside a page."""

    def is_clutter(path: Path) -> bool:
        parts = path.relative_to(folder).parts
        beside = (
            each
            for each in path.parents
            if each.name.endswith("_files") and each.is_relative_to(folder) and each != folder
        )
        pages = (each.with_name(each.name.removesuffix("_files") + end) for each in beside for end in (".html", ".htm"))
        return any(part.startswith((".", "~$")) for part in parts) or any(page.exists() for page in pages)

    visible = [path for path in sorted(folder.rglob("*")) if not is_clutter(path) and is_file(path)]
    readable = [path for path in visible if format_of(path)]
    if not readable:
        raise InputError(f"{folder} holds no {', '.join(FORMATS)} files.")
    if others := [path.name for path in visible if not format_of(path)]:
        logger.warning("%s: passed over files in other formats: %s.", folder, listing(others))
    return readable


def _is_table(path: Path) -> bool:
    return format_of(path) in TABLES.values()
