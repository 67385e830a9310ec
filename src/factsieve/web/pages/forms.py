"""Answering a form."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from fastapi import Request, Response
from fastapi.responses import RedirectResponse, StreamingResponse

from factsieve import progress
from factsieve.newsroom.menu import Choice, Menu
from factsieve.web.failures import explain
from factsieve.web.rendering import LIVE, in_the_pages_words, is_live

_SECONDS_BETWEEN_REPORTS = 0.4
_running: set[asyncio.Task[Any]] = set()


class Done(NamedTuple):
    location: str
    message: str = ""


def chosen(menu: Menu, value: str) -> Choice:
    method, _, model = value.partition(":")
    return menu.choose(method, model) if value else menu.choose()


def go(request: Request, location: str, message: str = "") -> Response:
    if is_live(request):
        return Response(_line(Done(location, message)._asdict()), media_type=LIVE)
    return RedirectResponse(location, 303)


async def go_when_done(request: Request, work: Callable[[], Coroutine[Any, Any, Done]]) -> Response:
    """For the page's script: a line of progress now and then, and last where to go or what went wrong."""
    if not is_live(request):
        return go(request, *await work())
    latest: dict[str, Any] = {}

    @contextmanager
    def display(step: str, total: int | None) -> Iterator[progress.Advance]:
        latest.update(step=step, total=total, done=0)
        yield lambda steps: latest.update(done=latest["done"] + steps)

    token = progress.display.set(display)
    task = asyncio.create_task(work())
    progress.display.reset(token)
    _running.add(task)  # it finishes even if the browser leaves
    task.add_done_callback(_running.discard)

    async def lines() -> AsyncIterator[str]:
        while (await asyncio.wait([task], timeout=_SECONDS_BETWEEN_REPORTS))[1]:
            yield _line(latest)
        try:
            location, message = task.result()
            yield _line({"location": location, "message": in_the_pages_words(message)})
        except Exception as error:
            yield _line({"error": in_the_pages_words(explain(error).message)})

    return StreamingResponse(lines(), media_type=LIVE, headers={"X-Accel-Buffering": "no"})


def _line(values: dict[str, Any]) -> str:
    return json.dumps(values) + "\n"
