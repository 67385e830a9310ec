"""The one object behind the pages and the API."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Self

from factsieve.errors import FactsieveError
from factsieve.library import Added, Library
from factsieve.newsroom.accounts import Accounts
from factsieve.newsroom.batch_worker import BatchWorker
from factsieve.newsroom.batches import Batches
from factsieve.newsroom.engine import Engine, LocalEngine
from factsieve.newsroom.events import log_event
from factsieve.newsroom.history import History, Request
from factsieve.newsroom.intake import Upload, readable
from factsieve.newsroom.lane import Lane
from factsieve.newsroom.menu import Choice, Menu, Recipe
from factsieve.newsroom.records import Check
from factsieve.newsroom.reviewing import Reviewing
from factsieve.reading import Columns
from factsieve.settings import Settings
from factsieve.types import Item, Kind

logger = logging.getLogger(__name__)

_LONG_TEXT = 20_000
_MOST_AT_ONCE = 32


class Newsroom:
    def __init__(self, library: Library, engine: Engine, menu: Menu, settings: Settings) -> None:
        self.library, self.database, self.menu, self.settings = library, library.database, menu, settings
        self.history = History(library, web=menu.web)
        self.reviewing = Reviewing(library, self.history, settings)
        self.batches = Batches(self.database, self.history)
        self.accounts = Accounts(self.database)
        self.worker = BatchWorker(library, engine, menu)
        self.observers: list[Callable[[list[Check]], None]] = []
        """Each is told of every group of checks that was done together."""
        self._engine = engine
        self._lanes: dict[tuple[Choice, bool], Lane[Request, Check]] = {}

    @classmethod
    def local(cls, recipe: Recipe) -> Self:
        library = Library(settings=recipe.settings)
        engine = LocalEngine(recipe, library)
        return cls(library, engine, engine.menu, recipe.settings)

    @property
    def waiting(self) -> int:
        return sum(lane.waiting for lane in self._lanes.values())

    def start(self) -> None:
        self.database.let_readers_pass_writers()
        # Long texts have a lane of their own, so that a post never waits behind a book.
        for choice in self.menu.choices:
            self._lanes[choice, False] = Lane(self.check_now, self._engine.side_by_side, _MOST_AT_ONCE)
            self._lanes[choice, True] = Lane(self.check_now, 1, 1)
        self.worker.start()
        threading.Thread(target=self._warm_up, daemon=True).start()

    def stop(self) -> None:
        self.worker.stop()
        for lane in self._lanes.values():
            lane.close()
        self.database.close()

    def submit(self, request: Request) -> Future[Check]:
        """It is done once the check is stored."""
        return self._lanes[request.choice, len(request.item.content) > _LONG_TEXT].submit(request)

    def add_sources(
        self, source: Upload | str | Item, kind: Kind, columns: Columns, account: str, *, private: bool
    ) -> Added:
        if isinstance(source, Item):
            staged, name = self.library.stage([source], kind, private=private), "one entry"
        else:
            with readable(source) as opened:
                staged = self.library.stage(opened, kind, columns, private=private)
            name = source if isinstance(source, str) else source.safe_name
        with self.database.transaction(write=True):
            added = self.library.commit(staged)
            log_event(self.database, account, "added sources", name, f"{added.added:,} new, as {kind}")
        return added

    def check_now(self, requests: list[Request]) -> list[Check]:
        """Requests for one choice, in this thread."""
        checked = self._engine.check(requests[0].choice, [each.item for each in requests])
        stored = self.history.record(requests, *checked)
        for observer in self.observers:
            observer(stored)
        return stored

    def _warm_up(self) -> None:
        try:
            self._engine.warm_up()
        except FactsieveError as error:
            logger.warning("%s", error)
