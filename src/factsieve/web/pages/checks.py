"""Checking, results and the history."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from factsieve.errors import InputError
from factsieve.net.addresses import is_link
from factsieve.newsroom.decisions import reviews_by_id
from factsieve.newsroom.history import Filters
from factsieve.newsroom.records import Review
from factsieve.newsroom.service import Newsroom
from factsieve.types import Item, Verdict
from factsieve.web.access import Anyone, Cursor, Room
from factsieve.web.checking import check_with, read_item, uploaded
from factsieve.web.pages.forms import Done, chosen, go, go_when_done
from factsieve.web.rendering import render

router = APIRouter()

_RECENT = 5


def cited_reviews(room: Newsroom, verdicts: Sequence[Verdict]) -> dict[str, Review]:
    return reviews_by_id(room.database, {each.id for verdict in verdicts for each in verdict.citations})


@router.get("/")
def check_page(request: Request, room: Room, account: Anyone) -> Response:
    recent = room.history.page(Filters(account=account.name), account, size=_RECENT).results
    has_sources = room.library.holds() or room.menu.models or room.menu.web or room.menu.llm
    return render(request, "check", recent=recent, has_sources=has_sources)


@router.post("/checks")
async def submit_check(
    request: Request,
    room: Room,
    account: Anyone,
    text: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
    choice: Annotated[list[str] | None, Form()] = None,
    private: Annotated[bool, Form()] = False,
) -> Response:
    # A browser sends every line break as CR LF.
    text, upload = text.replace("\r\n", "\n").strip(), await uploaded(file)
    if bool(text) == bool(upload):
        raise InputError(
            "Give either a text or a file, not both." if text else "Paste a text or a link, or add a file."
        )
    choices = [chosen(room.menu, each) for each in choice or [""]]

    async def work() -> Done:
        source = upload or (text if is_link(text) and len(text.split()) == 1 else None)
        item = await read_item(source) if source else Item(text=text)
        item.private |= private
        first, *_ = await check_with(room, item, choices, account)
        return Done(f"/comparisons/{first.comparison}" if first.comparison else f"/checks/{first.check_id}")

    return await go_when_done(request, work)


@router.get("/checks/{check_id}")
def result_page(check_id: str, request: Request, room: Room) -> Response:
    check = room.history.get(check_id)
    return render(request, "result", check=check, reviews=cited_reviews(room, [check]))


@router.get("/comparisons/{comparison}")
def comparison_page(comparison: str, request: Request, room: Room) -> Response:
    return render(request, "comparison", checks=room.history.comparison(comparison))


@router.post("/checks/{check_id}/delete")
def submit_deletion(check_id: str, request: Request, room: Room, account: Anyone) -> Response:
    room.history.delete(check_id, account)
    return go(request, "/history", "The check was deleted, from the caches too.")


@router.get("/history")
def history_page(request: Request, room: Room, account: Anyone, cursor: Cursor = None) -> Response:
    filters = Filters.model_validate({name: value for name, value in request.query_params.items() if value})
    return render(request, "history", page=room.history.page(filters, account, cursor), filtered=filters != Filters())
