"""Searching every outside source side by side, through a cache."""

import hashlib
import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import entry_points
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from factsieve.errors import InputError
from factsieve.library.entry import Entry
from factsieve.library.web.services import GoogleFactChecks, SearXNG, Wikipedia
from factsieve.library.web.source import OutageError, Service, WebSource
from factsieve.net.fetching import Fetcher
from factsieve.settings import Settings, home_folder
from factsieve.storage.atomic import staged_file
from factsieve.storage.caches import WEB_CACHE, cache_file
from factsieve.text.sentences import split_passages
from factsieve.text.words import information, search_terms

logger = logging.getLogger(__name__)

PLUGINS = "factsieve.web_sources"
_WORKERS = 8
_PASSAGES_PER_PAGE = 3
_PAGE_CHARACTERS = 200_000
_ENTRIES = TypeAdapter(list[Entry])


class Search(NamedTuple):
    claim: str
    language: str


class Results(NamedTuple):
    entries: list[Entry]
    outages: dict[str, str]
    """The cause, by the source's name."""


def configured_sources(settings: Settings, fetcher: Fetcher | None = None) -> list[WebSource]:
    fetcher = fetcher or Fetcher(settings.web_timeout)

    def service() -> Service:
        return Service(fetcher, settings.web_rate)

    sources: list[WebSource | None] = [
        Wikipedia(settings.wikipedia_url, service()) if settings.wikipedia else None,
        GoogleFactChecks(settings.google_url, settings.google_key, service()) if settings.google_key else None,
        SearXNG(settings.searxng_url, service(), fetcher) if settings.searxng_url else None,
        *(plugin.load()(settings) for plugin in entry_points(group=PLUGINS)),
    ]
    return list(filter(None, sources))


class Web:
    def __init__(self, sources: Sequence[WebSource], settings: Settings) -> None:
        if not sources:
            raise InputError("--web has no source to search. Set wikipedia=true, google_key or searxng_url.")
        self._sources, self._lifetime = sources, settings.web_cache_hours * 3600
        self._cache = home_folder() / WEB_CACHE
        for file in self._cache.glob("*.json"):
            if time.time() - file.stat().st_mtime > self._lifetime:
                file.unlink(missing_ok=True)
        logger.info("Claims that the library does not settle go to: %s.", ", ".join(each.name for each in sources))

    def search(self, searches: Sequence[Search]) -> dict[Search, Results]:
        results = {search: Results([], {}) for search in searches}
        with ThreadPoolExecutor(_WORKERS) as workers:
            asked = [
                (search, each, workers.submit(self._ask, each, search, self._file(each, search)))
                for search in results
                for each in self._sources
            ]
            for search, source, answer in asked:
                try:
                    results[search].entries.extend(answer.result())
                except OutageError as error:
                    results[search].outages[source.name] = str(error)
        return results

    def _file(self, source: WebSource, search: Search) -> Path:
        return cache_file(self._cache, f"{hashlib.sha256(repr((source.identity, search)).encode()).hexdigest()}.json")

    def _ask(self, source: WebSource, search: Search, file: Path) -> list[Entry]:
        try:
            if time.time() - file.stat().st_mtime < self._lifetime:
                return _ENTRIES.validate_json(file.read_bytes())
        except FileNotFoundError, ValidationError:
            pass
        try:
            entries = [part for entry in source.search(*search) for part in _best_parts(entry, search)]
        except (LookupError, TypeError, AttributeError) as error:
            raise OutageError("its reply is not a search result") from error
        if self._lifetime:
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            with staged_file(file) as staged:
                staged.write_bytes(_ENTRIES.dump_json(entries))
        return entries


def _best_parts(entry: Entry, search: Search) -> list[Entry]:
    """Embedding every passage of a long page would take seconds, so those with most of the claim's words are kept."""
    if entry.kind == "case":
        return [entry]
    wanted, text = set(search_terms(*search)), entry.text[:_PAGE_CHARACTERS]

    def shared(passage: str) -> float:
        return sum(information(term, search.language) for term in wanted & set(search_terms(passage, search.language)))

    best = sorted((span.of(text) for span in split_passages(text)), key=shared, reverse=True)[:_PASSAGES_PER_PAGE]
    return [entry.model_copy(update={"text": passage}) for passage in best]
