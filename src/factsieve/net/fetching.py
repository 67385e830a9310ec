"""One GET request, within limits of size, time and redirects."""

import logging
import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import NamedTuple

import httpx2 as httpx

from factsieve.errors import FactsieveError
from factsieve.net.addresses import Resolver, is_loopback, is_public, resolve

MAX_BYTES = 25_000_000
MAX_REDIRECTS = 5
_USER_AGENT = f"factsieve/{version('factsieve')} (open-source fact-checking tool)"
_KEY = re.compile(r"(?<=[?&]key=)[^&\s]+")


def _hide_keys(record: logging.LogRecord) -> bool:
    record.msg, record.args = _KEY.sub("[key]", record.getMessage()), ()
    return True


logging.getLogger(httpx.__name__).addFilter(_hide_keys)


class FetchError(FactsieveError):
    """Its message names the host only, since a query may hold a key."""


class Response(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class Fetcher:
    timeout: float = 20.0
    """Seconds for the whole request."""
    resolver: Resolver = resolve
    transport: httpx.BaseTransport | None = None

    def get(
        self, url: str, params: Mapping[str, str] | None = None, *, from_stranger: bool = False, limit: int = MAX_BYTES
    ) -> Response:
        """The user's own address may be private. A stranger's may not, nor may any redirect from a public host."""
        deadline, host = time.monotonic() + self.timeout, "the address"
        try:
            target = httpx.URL(url).copy_merge_params(params) if params else httpx.URL(url)
            first = host = target.host
            is_own = not from_stranger and not self._is_public(target)
            for hop in range(MAX_REDIRECTS + 1):
                if target.scheme not in ("http", "https") or not target.host:
                    raise FetchError("Only http and https links are followed.")
                host = target.host
                guarded = from_stranger or (hop > 0 and not (is_own and _same_site(host, first)))
                response = self._request(target, deadline, limit, guarded=guarded)
                if response.status not in (301, 302, 303, 307, 308) or "location" not in response.headers:
                    return response
                target = target.join(response.headers["location"])
        except (httpx.InvalidURL, httpx.HTTPError, OSError, ValueError) as error:
            if isinstance(error, httpx.TimeoutException) or time.monotonic() > deadline:
                raise FetchError(f"{host} did not answer within {self.timeout:g} seconds.") from None
            invalid = isinstance(error, httpx.InvalidURL | ValueError)
            raise FetchError("The link is not a valid address." if invalid else f"Cannot reach {host}.") from None
        raise FetchError(f"{first} redirects more than {MAX_REDIRECTS} times.")

    def _is_public(self, url: httpx.URL) -> bool:
        try:
            return any(map(is_public, self.resolver(url.raw_host.decode())))
        except OSError:  # behind a proxy, only the proxy can resolve names
            return False

    def _request(self, url: httpx.URL, deadline: float, limit: int, *, guarded: bool) -> Response:
        headers, target, extensions = {"User-Agent": _USER_AGENT}, url, {}
        if guarded:
            name = url.raw_host.decode()
            addresses = self.resolver(name)
            if not addresses or not all(map(is_public, addresses)):
                raise FetchError(f"{url.host} is a private address, which a link from elsewhere may not lead to.")
            # Connecting to the very address that was checked leaves a changed DNS answer no chance.
            target = url.copy_with(host=min(addresses, key=lambda address: ":" in address))
            headers["Host"], extensions["sni_hostname"] = url.netloc.decode(), name
        too_large = FetchError(f"{url.host} sends over {limit // 1_000_000} MB.")
        # A proxy would resolve the name again, and has no business with this machine's own servers.
        direct = guarded or is_loopback(url.host)
        left = max(deadline - time.monotonic(), 0.001)
        with (
            httpx.Client(transport=self.transport, trust_env=not direct, timeout=left) as client,
            _closed_after(left, client),
            client.stream("GET", target, headers=headers, extensions=extensions) as response,
        ):
            if int(response.headers.get("content-length", 0)) > limit:
                raise too_large
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > limit:
                    raise too_large
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("too slow")
            return Response(str(url), response.status_code, response.headers, bytes(body))


@contextmanager
def _closed_after(seconds: float, client: httpx.Client) -> Iterator[None]:
    """The client's own time-out starts anew with every byte, so a trickle could hold it for ever."""
    timer = threading.Timer(seconds, client.close)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _same_site(host: str, other: str) -> bool:
    return host.removeprefix("www.") == other.removeprefix("www.")
