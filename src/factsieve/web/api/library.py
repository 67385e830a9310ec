"""Sources and models."""

import datetime as dt
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from factsieve.errors import InputError, NotFoundError
from factsieve.library import Entry, Match
from factsieve.newsroom.menu import ModelSummary
from factsieve.newsroom.records import PAGE_SIZE, Page
from factsieve.presenting.entries import NOT_STORED, entries_as_jsonl
from factsieve.reading.labels import label_of_rating
from factsieve.reading.rows import MAX_TEXT_CHARACTERS
from factsieve.settings import Settings
from factsieve.types import Item, Kind
from factsieve.web.access import Cursor, Reviewer, Room, Size
from factsieve.web.downloads import download, in_bulk
from factsieve.web.tables import Addition, TableForm, add_sources

router = APIRouter(tags=["library and models"])


class NewSource(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    kind: Kind
    text: str = Field("", max_length=MAX_TEXT_CHARACTERS)
    url: str = Field("", max_length=4000, description="With no text, this public page or file is read.")
    title: str = Field("", max_length=1000)
    rating: str = Field("", max_length=200)
    date: dt.date | None = None
    private: bool = False

    def source(self, settings: Settings) -> Item | str:
        if not self.text:
            if not self.url:
                raise InputError("Give a text, a link or a file.")
            self.require_no_details()
            return self.url
        own = settings.rating_named(self.rating)
        label = own[1] if own else label_of_rating(self.rating)
        named = {name: getattr(self, name) or None for name in ("url", "title", "rating", "date")}
        return Item(text=self.text, label=label, **named)

    def require_no_details(self) -> None:
        if self.title or self.rating or self.date:
            raise InputError("A title, rating or date goes with a typed text. A file or a link brings its own.")


class SourceFile(TableForm):
    kind: Kind


class Listed(Entry):
    handle_: str = Field(serialization_alias="handle", description="Unlike `id`, never shared with another entry.")


class Offer(BaseModel):
    method: str
    model: str


@router.get("/library", response_model_exclude={"results": {"__all__": NOT_STORED}})
def list_entries(room: Room, kind: Kind | None = None, cursor: Cursor = None, limit: Size = PAGE_SIZE) -> Page[Listed]:
    """Cases and evidence, newest first."""
    start = cursor or 0
    entries = [Listed(**dict(each), handle_=each.handle) for each in room.library.newest(kind, start, limit + 1)]
    return Page.starting_at(start, limit, entries)


@router.get("/library/search")
def search_library(
    room: Room,
    q: Annotated[str, Query(max_length=5000)],
    kind: Kind | None = None,
    top: Annotated[int, Query(ge=1, le=50)] = 5,
) -> list[Match]:
    """The nearest entries, by words and by meaning."""
    return room.library.search(q, top, kind)


@router.get("/library/export", response_class=Response)
def export_library(room: Room, _: Reviewer) -> Response:
    """Every entry, in a form that can be added again."""
    return download("library.jsonl", in_bulk(entries_as_jsonl(room.library.entries())))


@router.post("/library", status_code=201)
async def add_entry(given: NewSource, room: Room, account: Reviewer) -> Addition:
    """Add one entry, or what a link leads to."""
    return await add_sources(room, given.source(room.settings), given.kind, account, private=given.private)


@router.post("/library/file", status_code=201)
async def add_file(
    form: Annotated[SourceFile, Form(media_type="multipart/form-data")], room: Room, account: Reviewer
) -> Addition:
    """Add a table or a document: all of it, or nothing."""
    return await add_sources(room, await form.upload(), form.kind, account, private=form.private, columns=form.columns)


@router.delete("/library/{name:path}", status_code=204)
def remove_entry(name: str, room: Room, account: Reviewer, reason: Annotated[str, Query(max_length=2000)] = "") -> None:
    """Remove an entry, by its id or handle, and flag the verdicts that cited it."""
    room.reviewing.withdraw(name, account.name, reason)


@router.get("/methods")
def list_methods(room: Room) -> list[Offer]:
    """The pairs of method and model that can be asked for."""
    return [Offer(**choice._asdict()) for choice in room.menu.choices]


@router.get("/models")
def list_models(room: Room) -> list[ModelSummary]:
    """Each model's card and learned strategy."""
    return list(room.menu.models.values())


@router.get("/models/{name}/{plot}.svg", response_class=Response)
def model_plot(name: str, plot: Literal["calibration", "coverage"], room: Room) -> Response:
    """How its wording did on held-out items."""
    if name not in room.menu.models:
        raise NotFoundError("There is no such model.")
    return Response(room.menu.plots[name][plot], media_type="image/svg+xml")
