"""What every request passes before its body is read: where it comes from, who sent it, how often and how large."""

import time
from urllib.parse import urlencode

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factsieve.net.addresses import is_loopback
from factsieve.newsroom.records import SOLE_USER, Account
from factsieve.newsroom.service import Newsroom
from factsieve.types import domain_of
from factsieve.web.access import LOGIN_COOKIE
from factsieve.web.failures import failure_response, wants_a_page
from factsieve.web.metrics import Metrics
from factsieve.web.rates import Rate

_OPEN_PATHS = ("/healthz", "/login")
_READING = ("GET", "HEAD")
_PER_MINUTE_WITH_ACCOUNTS = 6000
_MOST_BYTES_OF_TEXT = 25_000_000
_MOST_BYTES_OF_A_LOGIN = 20_000
_FORM_OVERHEAD = 100_000
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Gate:
    def __init__(self, app: ASGIApp, newsroom: Newsroom, accounts: bool, metrics: Metrics) -> None:
        self._app, self._newsroom, self._accounts, self._metrics = app, newsroom, accounts, metrics
        per_minute = newsroom.settings.requests_per_minute or (_PER_MINUTE_WITH_ACCOUNTS if accounts else None)
        self._rate = Rate(per_minute, "requests") if per_minute else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, started, status = Request(scope), time.perf_counter(), 0
        request.state.account = None

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                kept = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                for name, value in (_HEADERS | {"Cache-Control": kept}).items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            handler = await self._admit(request) or self._app
            await handler(scope, self._limited(request, receive), sending)
        except Exception as error:
            if status:  # too late for another answer
                raise
            await failure_response(request, error)(scope, receive, sending)
        finally:
            self._metrics.note_request(request, status, time.perf_counter() - started)

    async def _admit(self, request: Request) -> Response | None:
        """Another response, if the request is to get one."""
        if not self._accounts:
            _require_this_machine(request)
        _require_own_site(request)
        path = request.scope["path"]
        if path.startswith("/static/") or (self._accounts and path in _OPEN_PATHS):
            return None
        account = await run_in_threadpool(self._identify, request) if self._accounts else SOLE_USER
        if account is None:
            if wants_a_page(request) and request.method in _READING:
                here = path + (f"?{request.scope['query_string'].decode('latin-1')}").rstrip("?")
                return RedirectResponse(f"/login?{urlencode({'next': here})}", 303)
            raise HTTPException(
                401, "Sign in, or send a valid token as: Authorization: Bearer TOKEN", {"WWW-Authenticate": "Bearer"}
            )
        request.state.account = account
        if self._rate and path != "/healthz":
            self._rate.count(account.name)
        return None

    def _identify(self, request: Request) -> Account | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._newsroom.accounts.holder_of(token.strip(), "api")
        if not (cookie := request.cookies.get(LOGIN_COOKIE)):
            return None
        # A browser sends the cookie whoever asks it to, so it has to say that one of our pages did.
        if request.method not in _READING and not {"origin", "sec-fetch-site"} & set(request.headers):
            raise HTTPException(403, "A change needs an Origin header, or an API token in place of the cookie.")
        return self._newsroom.accounts.holder_of(cookie, "login")

    def _limited(self, request: Request, receive: Receive) -> Receive:
        most = self._newsroom.settings.max_upload_mb * 1_000_000
        if not request.headers.get("content-type", "").lower().startswith("multipart/"):
            most = min(most, _MOST_BYTES_OF_TEXT)
        too_large = HTTPException(
            413, f"That is over the limit of {most / 1e6:g} MB. Split it, or use the command line."
        )
        allowed = most + _FORM_OVERHEAD if request.state.account else _MOST_BYTES_OF_A_LOGIN
        stated, read = request.headers.get("content-length", ""), 0
        if stated.isdecimal() and float(stated) > allowed:
            raise too_large

        async def receiving() -> Message:
            nonlocal read
            message = await receive()
            if (read := read + len(message.get("body", b""))) > allowed:
                raise too_large
            return message

        return receiving


def _require_this_machine(request: Request) -> None:
    """Another Host is a foreign page's name, pointed at this machine. A proxy would let anyone in."""
    host = request.headers.get("host", "")
    named_here = is_loopback(domain_of(host)) and not host.startswith("www.") and not set("@/?#") & set(host)
    if not named_here or any(name in request.headers for name in _PROXY_HEADERS):
        raise HTTPException(403, "This server is for one user, at its own address. To share it, serve with --accounts.")


def _require_own_site(request: Request) -> None:
    """Another site may link to a page, and do nothing else. This is also the defence against forged requests."""
    headers = request.headers
    origin, site = headers.get("origin"), headers.get("sec-fetch-site")
    foreign = origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()
    # Behind a proxy that rewrites Host, the browser's own word is the only one that can be checked.
    if foreign and site == "same-origin" and request.app.state.accounts:
        foreign = False
    follows_a_link = request.method in _READING and headers.get("sec-fetch-mode") == "navigate"
    if foreign or (site in ("cross-site", "same-site") and not follows_a_link):
        raise HTTPException(403, "Requests from another site are refused.")
