"""The library that users and the router talk to."""

import datetime as dt
import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from factsieve.errors import InputError
from factsieve.library import ranking
from factsieve.library.entry import Added, Entry, Match, Passage
from factsieve.library.index import Index
from factsieve.library.snapshot import Query, Snapshot
from factsieve.library.store import Catalogue, Store
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_entries
from factsieve.settings import Settings, home_folder
from factsieve.storage import DATABASE_FILE
from factsieve.types import Kind

_INDEX_FOLDER = "index"


class Library:
    """Cases and evidence in a folder, by default the home folder."""

    def __init__(self, path: str | Path | None = None, *, settings: Settings | None = None) -> None:
        folder = Path(path).expanduser() if path else home_folder()
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise InputError(f"Cannot use {folder} as a library's folder: {error.strerror}.") from None
        self._open(folder, settings, None)

    @classmethod
    def temporary(cls, *, settings: Settings | None = None, over: "Library | None" = None) -> Self:
        """A library in memory. Its searches also cover the library that it lies `over`."""
        library = cls.__new__(cls)
        library._open(None, settings, over)
        return library

    def _open(self, folder: Path | None, settings: Settings | None, over: "Library | None") -> None:
        self._settings = settings or Settings.load(use_home=folder is not None)
        self._store = Store(folder / DATABASE_FILE if folder else None)
        self._index = Index(folder / _INDEX_FOLDER if folder else None, self._settings)
        self._layers: list[Library] = [*over._layers, self] if over else [self]
        self._snapshot: tuple[list[int], Snapshot | None] = ([], None)
        self._changing = threading.RLock()

    @property
    def revision(self) -> int:
        """Rises with every change."""
        return self._store.revision()

    def counts(self) -> dict[Kind, int]:
        found = Counter(kind for kind, _ in self._store.catalogue().values())
        return {"case": found["case"], "evidence": found["evidence"]}

    def holds(self, kind: Kind | None = None) -> bool:
        """Whether a search could find anything of this kind."""
        return any(kind in (None, held) for layer in self._layers for held, _ in layer._store.catalogue().values())

    def holds_private(self) -> bool:
        return any(layer._store.holds_private() for layer in self._layers)

    def texts_of(self, ids: Iterable[str]) -> dict[str, list[str]]:
        wanted, texts = list(ids), dict[str, list[str]]()
        for name, text in (pair for layer in self._layers for pair in layer._store.texts_of(wanted)):
            texts.setdefault(name, []).append(text)
        return texts

    def entries(self, kind: Kind | None = None) -> Iterator[Entry]:
        keys = [key for key, (its_kind, _) in self._store.catalogue().items() if kind in (None, its_kind)]
        return (entry for _, entry in self._store.fetch(keys))

    def add(
        self,
        source: Source | Sequence[str | Path],
        kind: Kind,
        columns: Columns = USUAL_COLUMNS,
        *,
        private: bool = False,
    ) -> Added:
        """Add items, a file, a folder or a list of paths: all of it, or nothing if anything fails."""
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
                first.date = entry.date
        with self._changing:
            # The slow part, which needs a model, comes first: the database changes only once it is done.
            indexed = self._index.keys()
            self._index.add({key: entry for key, entry in entries.items() if key not in indexed})
            added = self._store.insert(entries)
            self._index.tidy(self._store.catalogue())
        return Added(added, len(offered) - added)

    def remove(self, ids: str | Iterable[str], kind: Kind | None = None) -> int:
        """Remove entries by id, or by handle where several share an id."""
        named: dict[str, list[Entry]] = {name: [] for name in ([ids] if isinstance(ids, str) else ids)}
        for entry in self.entries(kind):
            for name in {entry.id, entry.handle} & named.keys():
                named[name].append(entry)
        for name, entries in named.items():
            if not entries:
                raise InputError(f"The library has no {kind or 'entry'} with the id {name!r}. Nothing was removed.")
            if len(entries) > 1:
                choices = ", ".join(f"{entry.handle} ({entry.text[:40]!r})" for entry in entries[:10])
                raise InputError(f"{len(entries)} entries have the id {name!r}. Name the one you mean: {choices}.")
        keys = list({entries[0].key for entries in named.values()})
        with self._changing:
            self._store.delete(keys)
            self._index.tidy(self._store.catalogue())
        return len(keys)

    def reindex(self) -> None:
        """Throw the search index away and build it again from the database."""
        with self._changing:
            self._index.tidy(())
            self._catch_up()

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
        keys = {hit.key for by_kind in found for hits in by_kind for hit in hits}
        entries: dict[int, Entry] = {}
        for key, entry in (pair for layer in self._layers for pair in layer._store.fetch(keys)):
            entry.private |= key in entries and entries[key].private
            entries[key] = entry
        return [
            [[Passage(entries[hit.key], *hit[1:]) for hit in hits if hit.key in entries] for hits in by_kind]
            for by_kind in found
        ]

    def _current(self) -> Snapshot | None:
        with self._changing:
            revisions = [layer.revision for layer in self._layers]
            if revisions != self._snapshot[0]:
                catalogue: Catalogue = {}
                for layer in self._layers:
                    catalogue |= layer._catch_up()
                segments = [segment for layer in self._layers for segment in layer._index.segments()]
                snapshot = Snapshot(segments, catalogue, self._settings.precision) if catalogue else None
                self._snapshot = (revisions, snapshot)
            return self._snapshot[1]

    def _catch_up(self) -> Catalogue:
        """Index whatever the database holds and the index lacks."""
        catalogue = self._store.catalogue()
        self._index.add(dict(self._store.fetch(catalogue.keys() - self._index.keys())))
        return catalogue
