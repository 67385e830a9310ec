"""The library that users and the router talk to."""

import datetime as dt
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from factsieve.errors import InputError, NotFoundError
from factsieve.library import ranking
from factsieve.library.block import Block
from factsieve.library.entry import Added, Entry, Match, Passage, Staged
from factsieve.library.follower import Follower
from factsieve.library.index import Index
from factsieve.library.segment import Segment
from factsieve.library.snapshot import Query, Snapshot
from factsieve.library.store import Store
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_entries
from factsieve.settings import Settings, home_folder
from factsieve.storage.database import Database
from factsieve.types import Kind

_INDEX_FOLDER = "index"
_HANDLE = re.compile("[0-9a-f]{15}")


class Packed(NamedTuple):
    entries: dict[int, Entry]
    segments: list[Segment]


class Library:
    """Cases and evidence in a folder, by default the home's, which the setting `database_url` may put in PostgreSQL."""

    def __init__(self, path: str | Path | None = None, *, settings: Settings | None = None) -> None:
        settings, folder = settings or Settings.load(), Path(path).expanduser() if path else home_folder()
        self._open(Database.in_folder(folder) if path else Database.of_home(settings), folder, settings, None)

    @classmethod
    def temporary(cls, *, settings: Settings | None = None, over: Library | None = None) -> Self:
        """A library in memory. Its searches also cover the library that it lies `over`."""
        library = cls.__new__(cls)
        library._open(Database(None), None, settings or Settings.load(use_home=False), over)
        return library

    @classmethod
    def unpack(cls, packed: Packed, settings: Settings) -> Self:
        """A library in memory that finds the same as the one that was packed, with nothing to index."""
        library = cls.temporary(settings=settings)
        for segment in packed.segments:
            library._index.keep(segment)
        library._store.insert(packed.entries)
        return library

    def pack(self) -> Packed:
        segments = [block.passages for layer in self._layers for block in layer._follower.blocks()]
        return Packed(self._fetch({key for layer in self._layers for key in layer._store.keys(None)}), segments)

    def _open(self, database: Database, folder: Path | None, settings: Settings, over: Library | None) -> None:
        self.database, self._settings = database, settings
        self._store = Store(database)
        self._index = Index(folder / _INDEX_FOLDER if folder else None, settings)
        self._follower = Follower(self._store, self._index)
        self._layers: list[Library] = [*over._layers, self] if over else [self]
        self._snapshot: tuple[list[list[Block]], Snapshot | None] = ([], None)

    @property
    def revision(self) -> int:
        """Rises with every change."""
        return self._store.revision()

    def counts(self) -> dict[Kind, int]:
        return self._store.counts()

    def holds(self, kind: Kind | None = None) -> bool:
        """Whether a search could find anything of this kind."""
        return any(layer._store.holds(kind) for layer in self._layers)

    def holds_private(self) -> bool:
        return any(layer._store.holds(private=True) for layer in self._layers)

    def with_ids(self, ids: Iterable[str]) -> dict[str, list[Entry]]:
        wanted, found = list(ids), dict[str, list[Entry]]()
        for _, entry in (pair for layer in self._layers for pair in layer._store.with_ids(wanted)):
            found.setdefault(entry.id, []).append(entry)
        return found

    def entries(self, kind: Kind | None = None) -> Iterator[Entry]:
        return (entry for _, entry in self._store.fetch(self._store.keys(kind)))

    def newest(self, kind: Kind | None, start: int, count: int) -> list[Entry]:
        keys = self._store.keys(kind, newest=slice(start, start + count))
        return [entry for _, entry in self._store.fetch(keys)][::-1]

    def add(
        self,
        source: Source | Sequence[str | Path],
        kind: Kind,
        columns: Columns = USUAL_COLUMNS,
        *,
        private: bool = False,
    ) -> Added:
        """Add items, a file, a folder or a list of paths: all of it, or nothing if anything fails."""
        return self.commit(self.stage(source, kind, columns, private=private))

    def stage(
        self,
        source: Source | Sequence[str | Path],
        kind: Kind,
        columns: Columns = USUAL_COLUMNS,
        *,
        private: bool = False,
    ) -> Staged:
        """The slow half of `add`, which reads and indexes but leaves the database alone."""
        if kind not in ("case", "evidence"):
            raise InputError(f"An entry is a 'case' or 'evidence', not {kind!r}.")
        parts: list = [source] if isinstance(source, str | os.PathLike) else list(source)  # type: ignore[type-arg]
        sources = parts if all(isinstance(part, str | os.PathLike) for part in parts) else [parts]
        offered = [Entry.from_item(item, kind) for one in sources for item in load_entries(one, columns, kind)]
        entries: dict[int, Entry] = {}
        for entry in offered:
            first = entries.setdefault(entry.key, entry)
            first.private |= private or entry.private
            if entry.renews(first.date):
                first.date, first.expires = entry.date, entry.expires
        lacking = self._index.lacking(entries)
        self._index.add({key: entry for key, entry in entries.items() if key in lacking})
        return Staged(entries, len(offered))

    def commit(self, staged: Staged) -> Added:
        added = self._store.insert(staged.entries)
        return Added(added, staged.offered - added)

    def find(self, ids: str | Iterable[str], kind: Kind | None = None) -> dict[int, Entry]:
        """By id, or by handle where several share an id."""
        named: dict[str, dict[int, Entry]] = {name: {} for name in ([ids] if isinstance(ids, str) else ids)}
        handles = [int(name, 16) for name in named if _HANDLE.fullmatch(name)]
        for key, entry in (*self._store.with_ids(named), *self._store.fetch(handles)):
            for name in {entry.id, entry.handle} & named.keys() if kind in (None, entry.kind) else ():
                named[name][key] = entry
        for name, entries in named.items():
            if not entries:
                raise NotFoundError(f"The library has no {kind or 'entry'} with the id {name!r}. Nothing was changed.")
            if len(entries) > 1:
                choices = ", ".join(f"{entry.handle} ({entry.text[:40]!r})" for entry in [*entries.values()][:10])
                raise InputError(f"{len(entries)} entries have the id {name!r}. Name the one you mean: {choices}.")
        return {key: entry for entries in named.values() for key, entry in entries.items()}

    def remove(self, ids: str | Iterable[str], kind: Kind | None = None) -> int:
        """Stored verdicts that cited these entries are flagged."""
        keys = self.find(ids, kind)
        self._store.delete(keys)
        self._index.forget(keys)
        return len(keys)

    def reindex(self) -> None:
        """Throw the search index away and build it again from the database."""
        self._index.clear()
        self._follower = Follower(self._store, self._index)
        self._current()

    def search(self, text: str, top: int = 5, kind: Kind | None = None, as_of: dt.date | None = None) -> list[Match]:
        return self.search_many([text], top, kind, as_of)[0]

    def search_many(
        self, texts: Sequence[str], top: int = 5, kind: Kind | None = None, as_of: dt.date | None = None
    ) -> list[list[Match]]:
        """The best entries for each text, by words, by meaning and then by a reranker."""
        depth = max(ranking.CANDIDATES, 2 * top)
        found = self.nearest([Query(text, as_of) for text in texts], [kind], depth)
        return [
            ranking.rerank(text, passages, self._settings)[:top] if text.strip() else []
            for text, (passages,) in zip(texts, found, strict=True)
        ]

    def nearest(self, queries: Sequence[Query], kinds: Sequence[Kind | None], top: int) -> list[list[list[Passage]]]:
        """For each query and each kind, the best passages before any reranking."""
        snapshot = self._current()
        if snapshot is None or not queries:
            return [[[] for _ in kinds] for _ in queries]
        found = snapshot.search(queries, kinds, top)
        entries = self._fetch({hit.key for by_kind in found for hits in by_kind for hit in hits})
        return [
            [[Passage(entries[hit.key], *hit[1:]) for hit in hits if hit.key in entries] for hits in by_kind]
            for by_kind in found
        ]

    def may_match(self, texts: Sequence[tuple[str, str]]) -> set[tuple[str, str]]:
        """Of texts, each with its language, those that share enough words with an entry. It runs no model."""
        snapshot = self._current()
        return snapshot.may_match(texts) if snapshot else set()

    def _fetch(self, keys: set[int]) -> dict[int, Entry]:
        entries: dict[int, Entry] = {}
        for key, entry in (pair for layer in self._layers for pair in layer._store.fetch(keys)):
            entry.private |= key in entries and entries[key].private
            entries[key] = entry
        return entries

    def _current(self) -> Snapshot | None:
        layers, (known, snapshot) = [layer._follower.blocks() for layer in self._layers], self._snapshot
        if list(map(id, layers)) != list(map(id, known)):
            blocks: list[Block] = []
            for layer in layers:
                # An entry that two layers hold counts once, as the upper one has it.
                for upper in layer if blocks else ():
                    blocks = [block.without(upper.passages.keys[upper.alive]) for block in blocks]
                blocks += layer
            snapshot = Snapshot(blocks, self._settings.precision) if blocks else None
            self._snapshot = (layers, snapshot)
        return snapshot
