"""The application, put together."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Response
from starlette.staticfiles import StaticFiles

from factsieve.newsroom.service import Newsroom
from factsieve.web import api, failures, pages
from factsieve.web.access import Room
from factsieve.web.gate import Gate
from factsieve.web.metrics import Metrics
from factsieve.web.rates import Rate
from factsieve.web.work import NOTES


def create_app(newsroom: Newsroom, *, accounts: bool) -> FastAPI:
    """Without `accounts` it serves one user, and only requests that come from this machine's own pages or programs."""

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        logging.getLogger("factsieve.reading").addHandler(NOTES)
        newsroom.start()
        try:
            yield
        finally:
            newsroom.stop()

    app = FastAPI(
        title="factsieve",
        version=version("factsieve"),
        description='With accounts, send `Authorization: Bearer TOKEN`. An error is `{"error": "…"}`.',
        openapi_url=f"{api.PREFIX}/openapi.json",
        docs_url=None,  # those pages load scripts from elsewhere
        redoc_url=None,
        lifespan=running,
    )
    app.state.newsroom, app.state.accounts = newsroom, accounts
    app.state.logins_by_name, app.state.logins_by_address = Rate(10, "attempts"), Rate(120, "attempts")
    metrics = Metrics(newsroom)
    for router in api.ROUTERS:
        app.include_router(router, prefix=api.PREFIX, responses=failures.DOCUMENTED)
    for router in pages.ROUTERS:
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("factsieve.web", "static")]))

    @app.get("/healthz", tags=["service"], summary="Whether the database answers; needs no token")
    def health(room: Room) -> dict[str, str | int]:
        return {"status": "ok", "library_revision": room.library.revision}

    @app.get("/metrics", tags=["service"], summary="Prometheus metrics", response_class=Response)
    def prometheus() -> Response:
        return metrics.response()

    failures.handle_in(app)
    app.add_middleware(Gate, newsroom=newsroom, accounts=accounts, metrics=metrics)
    return app
