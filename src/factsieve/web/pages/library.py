"""The library, the models and the API's reference."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response

from factsieve.errors import InputError
from factsieve.library import Entry
from factsieve.newsroom.records import PAGE_SIZE, Page
from factsieve.types import Kind
from factsieve.web.access import Cursor, Reviewer, Room
from factsieve.web.api.library import NewSource, SourceFile
from factsieve.web.checking import uploaded
from factsieve.web.pages.forms import Done, go, go_when_done
from factsieve.web.rendering import render
from factsieve.web.tables import add_sources

router = APIRouter()

_MATCHES = 10


class SourceForm(SourceFile):
    text: str = ""
    url: str = ""
    title: str = ""
    rating: str = ""
    date: str = ""


@router.get("/library")
def library_page(
    request: Request,
    room: Room,
    q: Annotated[str, Query(max_length=5000)] = "",
    kind: Kind | Literal[""] = "",
    cursor: Cursor = None,
) -> Response:
    start, only = cursor or 0, kind or None
    if q.strip():
        matches = room.library.search(q, _MATCHES, only)
        named = room.library.with_ids(match.id for match in matches)
        found = {
            each.key: each
            for m in matches
            for each in named.get(m.id, ())
            if each.kind == m.kind and m.quote in each.text
        }
        page: Page[Entry] = Page(results=list(found.values()), next=None)
    else:
        page = Page.starting_at(start, PAGE_SIZE, room.library.newest(only, start, PAGE_SIZE + 1))
    return render(request, "library", page=page, counts=room.library.counts())


@router.post("/library")
async def submit_source(
    form: Annotated[SourceForm, Form()], request: Request, room: Room, account: Reviewer
) -> Response:
    typed = NewSource.model_validate({name: value for name in NewSource.model_fields if (value := getattr(form, name))})
    upload = await uploaded(form.file)
    if upload and (typed.text or typed.url):
        raise InputError("Give either a file, or a text or link, not both.")
    if upload:
        typed.require_no_details()
    source = upload or typed.source(room.settings)

    async def work() -> Done:
        added = await add_sources(room, source, form.kind, account, private=form.private, columns=form.columns)
        return Done("/library", " ".join([f"Added {added.added:,}; {added.duplicates:,} already there.", *added.notes]))

    return await go_when_done(request, work)


@router.post("/library/{handle}/remove")
def submit_removal(
    handle: str, request: Request, room: Room, account: Reviewer, reason: Annotated[str, Form(max_length=2000)] = ""
) -> Response:
    room.reviewing.withdraw(handle, account.name, reason)
    return go(request, "/library", "Removed. The verdicts that cited it are flagged, and back in the queue.")


@router.get("/models")
def models_page(request: Request) -> Response:
    return render(request, "models")


@router.get("/api")
def api_page(request: Request) -> Response:
    return render(request, "api", paths=request.app.openapi()["paths"], address=str(request.base_url))
