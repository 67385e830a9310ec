"""Checking, results and the history."""

import re
from collections.abc import Sequence
from typing import Literal

from fastapi import APIRouter, Request, Response, UploadFile
from pydantic import BaseModel

from factsieve.errors import InputError
from factsieve.net.addresses import is_link
from factsieve.newsroom.decisions import reviews_by_id, reviews_of_parts
from factsieve.newsroom.history import Filters
from factsieve.newsroom.matching import claim_key
from factsieve.newsroom.records import Review
from factsieve.newsroom.service import Newsroom
from factsieve.reading.rows import MAX_TEXT_CHARACTERS
from factsieve.types import Item, Verdict
from factsieve.web.access import Anyone, Cursor, Room
from factsieve.web.checking import check_with, read_item, uploaded
from factsieve.web.pages.forms import Done, chosen, go, go_when_done
from factsieve.web.rendering import render

router = APIRouter()

_RECENT = 5
# A path may be in any script, but a Chinese post that opens with a link has punctuation.
_ONE_LINK = re.compile(r"[^\s，。！？、；：]+")


class CheckForm(BaseModel):
    text: str = ""
    file: UploadFile | Literal[""] = ""
    choice: list[str]
    private: bool = False


def cited_reviews(room: Newsroom, verdicts: Sequence[Verdict]) -> dict[str, Review]:
    return reviews_by_id(room.database, {each.id for verdict in verdicts for each in verdict.citations})


@router.get("/")
def check_page(request: Request, room: Room, account: Anyone) -> Response:
    recent = room.history.page(Filters(account=account.name), account, size=_RECENT).results
    has_sources = room.library.holds() or room.menu.models or room.menu.web or room.menu.llm
    return render(request, "check", recent=recent, has_sources=has_sources)


@router.post("/checks")
async def submit_check(request: Request, room: Room, account: Anyone) -> Response:
    form = await request.form(max_part_size=4 * MAX_TEXT_CHARACTERS)
    given = CheckForm.model_validate(dict(form) | {"choice": form.getlist("choice")})
    # A browser sends every line break as CR LF.
    text, upload = given.text.replace("\r\n", "\n").strip(), await uploaded(given.file or None)
    if bool(text) == bool(upload):
        raise InputError(
            "Give either a text or a file, not both." if text else "Paste a text or a link, or add a file."
        )
    choices = [chosen(room.menu, each) for each in given.choice or [""]]

    async def work() -> Done:
        source = upload or (text if is_link(text) and _ONE_LINK.fullmatch(text) else None)
        item = await read_item(source) if source else Item(text=text)
        item.private |= given.private
        first, *_ = await check_with(room, item, choices, account)
        return Done(f"/comparisons/{first.comparison}" if first.comparison else f"/checks/{first.check_id}")

    return await go_when_done(request, work)


@router.get("/checks/{check_id}")
def result_page(check_id: str, request: Request, room: Room, account: Anyone) -> Response:
    check = room.history.get(check_id, account)
    parts = reviews_of_parts(room.database, claim_key(check.text))
    return render(request, "result", check=check, parts=parts, reviews=cited_reviews(room, [check]))


@router.get("/comparisons/{comparison}")
def comparison_page(comparison: str, request: Request, room: Room, account: Anyone) -> Response:
    return render(request, "comparison", checks=room.history.comparison(comparison, account))


@router.post("/checks/{check_id}/delete")
def submit_deletion(check_id: str, request: Request, room: Room, account: Anyone) -> Response:
    room.history.delete(check_id, account)
    return go(request, "/history", "The check was deleted, from the caches too.")


@router.get("/history")
def history_page(request: Request, room: Room, account: Anyone, cursor: Cursor = None) -> Response:
    filters = Filters.model_validate({name: value for name, value in request.query_params.items() if value})
    return render(request, "history", page=room.history.page(filters, account, cursor), filtered=filters != Filters())
