"""Keeping one library's blocks in step with its database, at a cost that follows the size of the change."""

import threading

from factsieve.library.block import Block, blocks_of
from factsieve.library.index import Index
from factsieve.library.store import Catalogue, Store

_FEWEST_CHANGES_FOR_A_REBUILD = 2000
_SHARE_CHANGED_FOR_A_REBUILD = 0.1


class Follower:
    """Large settled blocks, with what has changed since masked out, and small ones for those changes."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._index = store, index
        self._turn = threading.Lock()
        self._revision: int | None = None
        self._settled: list[Block] = []
        self._blocks: list[Block] = []
        self._recent: Catalogue = {}
        self._touched: set[int] = set()

    def blocks(self) -> list[Block]:
        """The same list for as long as nothing changes."""
        with self._turn:
            revision = self._store.revision()
            if revision != self._revision:
                # A lower revision means that a backup was restored.
                if self._revision is None or revision < self._revision or not self._follow(self._revision):
                    self._blocks = self._settled = self._build(self._store.catalogue())
                    self._recent, self._touched = {}, set()
                self._revision = revision
            return self._blocks

    def _follow(self, since: int) -> bool:
        removed, changed = self._store.removed(since), self._store.catalogue(since)
        touched = self._touched | removed | changed.keys()
        size = sum(len(block.alive) for block in self._settled)
        if len(touched) > max(_FEWEST_CHANGES_FOR_A_REBUILD, _SHARE_CHANGED_FOR_A_REBUILD * size):
            return False
        recent = {key: listing for key, listing in self._recent.items() if key not in removed} | changed
        self._blocks = [block.without(touched) for block in self._settled] + self._build(recent)
        self._recent, self._touched = recent, touched
        if gone := removed - changed.keys():  # another machine's removal has not reached this one's index
            self._index.forget(gone)
        return True

    def _build(self, catalogue: Catalogue) -> list[Block]:
        segments = self._index.segments_with(catalogue)
        missing = catalogue.keys() - {key for segment in segments for key in segment.keys.tolist()}
        return blocks_of(segments + self._index.add(dict(self._store.fetch(missing))), catalogue)
