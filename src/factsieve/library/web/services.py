"""Wikipedia, Google's Fact Check Tools and SearXNG."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from typing import Any
from urllib.parse import quote, urljoin

from pydantic import SecretStr

from factsieve.errors import FactsieveError
from factsieve.library.entry import Entry
from factsieve.library.web.source import OutageError, Service
from factsieve.net.fetching import Fetcher
from factsieve.reading import USUAL_COLUMNS
from factsieve.reading.claim_review import review_rows
from factsieve.reading.items import ItemReader
from factsieve.reading.opening import decoded
from factsieve.reading.rows import Table
from factsieve.text.words import information, split_words
from factsieve.types import Kind

_KEYWORDS, _FEWER_KEYWORDS = 6, 3
_LONGEST_KEYWORD = 40
_ARTICLES, _PAGES_OF_REVIEWS, _RESULTS = 3, 2, 5
_QUERY_WORDS = 32
_PAGE_BYTES = 5_000_000


def keywords(claim: str, language: str, count: int) -> str:
    """Names and rare words, for services that want every word to match. Not figures, which may be what is wrong."""
    words = dict.fromkeys(word.text[:_LONGEST_KEYWORD] for word in split_words(claim) if not word.text.isdigit())
    ranked = sorted(words, key=lambda word: -information(word, language) * (1 + word[0].isupper()))
    return " ".join(word.lower() for word in words if word in ranked[:count] and information(word, language))


def _entries(rows: list[dict[str, Any]], kind: Kind) -> list[Entry]:
    """Through the same reader as a file's rows, so that odd dates and characters are treated alike."""
    if not rows:
        return []
    items = ItemReader(Table("A search result", lambda: iter(rows)), USUAL_COLUMNS, kind).items(number_rows=False)
    return [Entry.from_item(item, kind) for item in items if not item.error and item.url and item.text]


@dataclass(frozen=True)
class Wikipedia:
    identity: str
    """The API's address, with {language} in it."""
    service: Service
    name: str = "Wikipedia"

    def search(self, claim: str, language: str) -> list[Entry]:
        api = self.identity.replace("{language}", language)
        for query in filter(None, dict.fromkeys(keywords(claim, language, n) for n in (_KEYWORDS, _FEWER_KEYWORDS))):
            if hits := self._query(api, list="search", srsearch=query, srlimit=str(_ARTICLES))["search"]:
                return _entries([self._article(api, hit) for hit in hits[:_ARTICLES]], "evidence")
        return []

    def _article(self, api: str, hit: dict[str, Any]) -> dict[str, Any]:
        found = self._query(api, prop="extracts", explaintext="1", exsectionformat="plain", titles=hit["title"])
        extract = next((page.get("extract") for page in found.get("pages", {}).values()), None)
        return {
            "text": extract or html.unescape(re.sub(r"<[^>]*>", "", hit.get("snippet", ""))),
            "title": hit["title"],
            "url": urljoin(api, f"/wiki/{quote(hit['title'].replace(' ', '_'))}"),
            "publisher": self.name,
            "date": hit.get("timestamp"),
        }

    def _query(self, api: str, **params: str) -> Any:
        return self.service.get(api, {"action": "query", "format": "json", "maxlag": "5", **params})["query"]


@dataclass(frozen=True)
class GoogleFactChecks:
    identity: str
    key: SecretStr
    service: Service
    name: str = "Google Fact Check Tools"

    def search(self, claim: str, language: str) -> list[Entry]:
        advice = dict.fromkeys((400, 403), "it refused the request; check the setting google_key")
        params = {"query": keywords(claim, language, _KEYWORDS), "languageCode": language}
        rows = []
        for _ in range(_PAGES_OF_REVIEWS if params["query"] else 0):
            reply = self.service.get(self.identity, params | {"key": self.key.get_secret_value()}, advice)
            rows += review_rows(reply)
            if not reply.get("nextPageToken"):
                break
            params["pageToken"] = reply["nextPageToken"]
        return _entries(rows, "case")


@dataclass(frozen=True)
class SearXNG:
    identity: str
    service: Service
    fetcher: Fetcher
    name: str = "SearXNG"

    def search(self, claim: str, language: str) -> list[Entry]:
        # A word that starts with one of these picks an engine or a language, or redirects.
        query = " ".join(filter(None, (word.lstrip("!:<") for word in claim.split()[:_QUERY_WORDS])))
        advice = {403: "HTTP 403; the instance must list json under search.formats"}
        url = f"{self.identity.rstrip('/').removesuffix('/search')}/search"
        reply = self.service.get(url, {"q": query, "format": "json", "language": language}, advice)
        if not reply["results"] and reply.get("unresponsive_engines"):
            raise OutageError("none of its engines answered")
        with ThreadPoolExecutor(_RESULTS) as workers:
            return _entries(list(workers.map(self._page, reply["results"][:_RESULTS])), "evidence")

    def _page(self, result: dict[str, Any]) -> dict[str, Any]:
        """The page itself if it can be read, or else the snippet."""
        from factsieve.reading.documents.pages import read_page

        row = {"text": result.get("content"), "date": result.get("publishedDate")}
        row |= {key: result.get(key) for key in ("title", "url")}
        try:
            response = self.fetcher.get(str(row["url"]), from_stranger=True, limit=_PAGE_BYTES)
            if response.status != 200 or "html" not in response.headers.get("content-type", ""):
                return row
            page = read_page(decoded(response.body, "A page"))
        except FactsieveError:
            return row
        # The address that it came from counts, not the one that it names as its own.
        found = asdict(replace(page, url=response.url))
        return row | {key: value for key, value in found.items() if value}
