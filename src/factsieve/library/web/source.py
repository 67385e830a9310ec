"""What an outside source has to do, and how it asks its service politely."""

import json
import threading
import time
from collections.abc import Mapping
from typing import Any, Protocol

from factsieve.errors import FactsieveError
from factsieve.library.entry import Entry
from factsieve.net.fetching import Fetcher, FetchError

_AT_ONCE = 3
_ATTEMPTS = 3
_LONGEST_WAIT = 10.0
_PAUSE_AFTER_FAILURE = 30.0


class OutageError(FactsieveError):
    """The source could not answer, which is not the same as finding nothing."""


class WebSource(Protocol):
    @property
    def name(self) -> str:
        """Shown in an outage."""

    @property
    def identity(self) -> str:
        """Equal where the same search would get the same results; it keys the cache."""

    def search(self, claim: str, language: str) -> list[Entry]:
        """Fact-checks as entries of the kind "case", and pages as "evidence". Each needs its `url`."""


class Service:
    """A JSON API, asked at a bounded rate. One that asks for a pause is not troubled during it."""

    def __init__(self, fetcher: Fetcher, per_second: float) -> None:
        self._fetcher, self._interval = fetcher, 1 / per_second
        self._slots, self._turns = threading.Semaphore(_AT_ONCE), threading.Lock()
        self._next_turn = self._closed_until = 0.0
        self._why_closed = ""

    def get(self, url: str, params: Mapping[str, str], advice: Mapping[int, str] | None = None) -> dict[str, Any]:
        for attempt in range(_ATTEMPTS):
            with self._slots:
                self._wait_for_turn()
                try:
                    response = self._fetcher.get(url, params)
                except FetchError as error:
                    raise self._close(str(error).rstrip("."), _PAUSE_AFTER_FAILURE) from None
            reply = _json_in(response.body)
            # MediaWiki reports its errors with HTTP 200.
            code = reply["error"].get("code") if reply and isinstance(reply.get("error"), dict) else None
            if response.status == 200 and reply is not None and "error" not in reply:
                return reply
            if response.status not in (429, 502, 503, 504) and code not in ("maxlag", "ratelimited"):
                problem = f"HTTP {response.status}" if response.status != 200 else "its reply is not a search result"
                raise OutageError((advice or {}).get(response.status, problem))
            asked = response.headers.get("retry-after", "")
            wait = float(asked) if asked.isdecimal() else _PAUSE_AFTER_FAILURE if asked else 2.0**attempt / 2
            if wait > _LONGEST_WAIT:
                break
            with self._turns:
                self._next_turn = max(self._next_turn, time.monotonic() + wait)
        raise self._close("it is overloaded or limits our rate", wait)

    def _wait_for_turn(self) -> None:
        with self._turns:
            now = time.monotonic()
            if now < self._closed_until:
                raise OutageError(self._why_closed)
            turn = max(now, self._next_turn)
            self._next_turn = turn + self._interval
        time.sleep(turn - now)

    def _close(self, why: str, seconds: float) -> OutageError:
        self._why_closed, self._closed_until = why, time.monotonic() + seconds
        return OutageError(why)


def _json_in(body: bytes) -> dict[str, Any] | None:
    try:
        reply = json.loads(body)
    except ValueError, RecursionError:
        return None
    return reply if isinstance(reply, dict) else None
