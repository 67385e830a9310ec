"""Checks and their history."""

from typing import Annotated, Self

from fastapi import APIRouter, Form, Header, Query, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field, model_validator

from factsieve.errors import InputError
from factsieve.newsroom.history import Filters
from factsieve.newsroom.paging import every
from factsieve.newsroom.records import PAGE_SIZE, Check, Page
from factsieve.types import Item
from factsieve.web.access import Anyone, Cursor, Room, Size
from factsieve.web.checking import check_with, read_item, uploaded
from factsieve.web.downloads import TableFormat, as_csv, download, in_bulk

router = APIRouter(tags=["checks"])

RepeatKey = Annotated[
    str | None, Header(alias="Idempotency-Key", description="A request that is sent again with it is stored once.")
]


class Wanted(BaseModel):
    model_config = ConfigDict(extra="forbid")

    method: str | None = Field(None, description="By default as on the command line: the model's own.")
    model: str | None = Field(None, description='By default the first that is served; "" for none.')


class Submitted(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    text: str | None = Field(None, min_length=0)
    url: str | None = Field(None, max_length=4000, description="A public page to read, unless `text` is given too.")
    title: str | None = Field(None, max_length=10_000)
    id: str | None = Field(None, max_length=1000, description="Yours, which the verdict repeats.")
    private: bool = Field(False, description="Never send it to a remote LLM or to the web.")

    @model_validator(mode="after")
    def _has_something(self) -> Self:
        if self.text is None and not (self.url or self.title):
            raise ValueError("Give a text or a url")
        return self

    async def item(self) -> Item:
        given = self.model_dump(include={"text", "url", "title", "id", "private"}, exclude_none=True)
        if self.text is None and self.url:
            return (await read_item(self.url)).model_copy(update=given)
        return Item(**given)


class ToCheck(Wanted, Submitted):
    pass


class ToCompare(Submitted):
    choices: list[Wanted] | None = Field(None, min_length=1, max_length=50, description="By default all.")


class Listing(Filters):
    cursor: Cursor = None
    limit: Size = PAGE_SIZE


class Export(Filters):
    format: TableFormat = "jsonl"


@router.post("/checks")
async def check(given: ToCheck, room: Room, account: Anyone, repeat_key: RepeatKey = None) -> Check:
    """Check a text or a link. The answer comes once the check is stored."""
    choice = room.menu.choose(given.method, given.model)
    return (await check_with(room, await given.item(), [choice], account, repeat_key))[0]


@router.post("/checks/file")
async def check_file(
    file: UploadFile,
    room: Room,
    account: Anyone,
    method: Annotated[str | None, Form()] = None,
    model: Annotated[str | None, Form()] = None,
    private: Annotated[bool, Form()] = False,
) -> Check:
    """Check a document or a screenshot."""
    choice = room.menu.choose(method, model)
    if not (upload := await uploaded(file)):
        raise InputError("The file needs a name, whose ending tells its format.")
    item = await read_item(upload)
    item.private |= private
    return (await check_with(room, item, [choice], account))[0]


@router.post("/comparisons")
async def compare(given: ToCompare, room: Room, account: Anyone) -> list[Check]:
    """Check one item with several methods or models."""
    choices = [room.menu.choose(each.method, each.model) for each in given.choices or ()] or room.menu.choices
    return await check_with(room, await given.item(), choices, account)


@router.get("/comparisons/{comparison}")
def get_comparison(comparison: str, room: Room, account: Anyone) -> list[Check]:
    """The checks of one comparison."""
    return room.history.comparison(comparison, account)


@router.get("/checks")
def list_checks(query: Annotated[Listing, Query()], room: Room, account: Anyone) -> Page[Check]:
    """The history, newest first. A checker sees their own."""
    return room.history.page(query, account, query.cursor, query.limit)


@router.get("/checks/export", response_class=Response)
def export_checks(query: Annotated[Export, Query()], room: Room, account: Anyone) -> Response:
    """All of the history that matches, as one file."""
    checks = every(lambda *at: room.history.page(query, account, *at))
    if query.format == "jsonl":
        return download("history.jsonl", in_bulk(each.model_dump_json().encode() + b"\n" for each in checks))
    own = ["check_id", "account", "url", "withdrawn_sources", "newsroom_rating"]
    return download("history.csv", as_csv((each.model_copy(update={"columns": _cells(each)}) for each in checks), own))


@router.get("/checks/{check_id}")
def get_check(check_id: str, room: Room, account: Anyone) -> Check:
    """One check. Any account that has its id may read it, unless it is private."""
    return room.history.get(check_id, account)


@router.delete("/checks/{check_id}", status_code=204)
def delete_check(check_id: str, room: Room, account: Anyone) -> None:
    """Delete a check, the rest of its comparison, and what the caches hold of it."""
    room.history.delete(check_id, account)


def _cells(check: Check) -> dict[str, str | None]:
    return {
        **check.model_dump(include={"check_id", "account", "url"}),
        "withdrawn_sources": ", ".join(check.withdrawn_sources),
        "newsroom_rating": check.review.rating if check.review else None,
    }
