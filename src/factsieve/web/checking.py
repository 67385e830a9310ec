"""Checking one item, for the page and the API alike."""

import asyncio
import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import replace

from fastapi import UploadFile

from factsieve import progress
from factsieve.errors import InputError
from factsieve.newsroom.history import Request
from factsieve.newsroom.intake import Upload, one_item
from factsieve.newsroom.menu import Choice
from factsieve.newsroom.records import Account, Check
from factsieve.newsroom.service import Newsroom
from factsieve.reading.rows import MAX_TEXT_CHARACTERS
from factsieve.types import Item
from factsieve.web.work import aside


async def uploaded(file: UploadFile | None) -> Upload | None:
    """A form sends an empty part where no file was chosen."""
    return Upload(file.filename, await file.read()) if file and file.filename else None


async def read_item(source: Upload | str) -> Item:
    with progress.task("Reading the link" if isinstance(source, str) else "Reading the file"):
        return await aside(lambda: one_item(source))


async def check_with(
    room: Newsroom, item: Item, choices: Sequence[Choice], account: Account, repeat_key: str | None = None
) -> list[Check]:
    if not item.content.strip():
        raise InputError("There is no text to check.")
    if len(item.content) > MAX_TEXT_CHARACTERS:
        raise InputError(f"The text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters.")
    choices = list(dict.fromkeys(choices))
    comparison = uuid.uuid4().hex if len(choices) > 1 else None
    requests = [Request(item, choice, account.name, comparison) for choice in choices]
    if repeat_key:
        requests = [replace(each, check_id=_digest(repeat_key, each)) for each in requests]
    waiting = [asyncio.wrap_future(room.submit(each)) for each in requests]
    with progress.task("Checking", len(waiting) if comparison else None) as advance:
        for each in waiting:
            each.add_done_callback(lambda _: advance(1))
        return await asyncio.gather(*waiting)


def _digest(key: str, request: Request) -> str:
    """The same key with another text is another check, never the first one's verdict."""
    return hashlib.sha256(repr((key, request.account, request.choice, request.item)).encode()).hexdigest()[:32]
