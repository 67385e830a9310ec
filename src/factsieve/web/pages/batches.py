"""Uploading a table and watching it run."""

from typing import Annotated

from fastapi import APIRouter, Form, Path, Request, Response

from factsieve.errors import NotFoundError
from factsieve.newsroom.batches import MOST_SENT_TO_REVIEW
from factsieve.web.access import LARGEST_NUMBER, Anyone, Cursor, Room
from factsieve.web.pages.checks import cited_reviews
from factsieve.web.pages.forms import Done, chosen, go, go_when_done
from factsieve.web.rendering import render
from factsieve.web.tables import TableForm, start_batch

router = APIRouter(prefix="/batches")


class BatchForm(TableForm):
    choice: str = ""


@router.get("")
def batches_page(request: Request, room: Room, account: Anyone, cursor: Cursor = None) -> Response:
    return render(request, "batches", page=room.batches.page(account, cursor))


@router.post("")
async def submit_batch(form: Annotated[BatchForm, Form()], request: Request, room: Room, account: Anyone) -> Response:
    async def work() -> Done:
        started = await start_batch(room, form, chosen(room.menu, form.choice), account)
        return Done(f"/batches/{started.id}", " ".join(started.notes))

    return await go_when_done(request, work)


@router.get("/{batch}")
def batch_page(batch: str, request: Request, room: Room, account: Anyone, cursor: Cursor = None) -> Response:
    job = room.batches.get(batch, account)
    is_served = (job.method, job.model or "") in room.menu.choices
    return render(
        request, "batch", job=job, page=room.batches.rows(job, cursor), first=cursor or 0, is_served=is_served
    )


@router.get("/{batch}/rows/{row}")
def row_page(
    batch: str, row: Annotated[int, Path(ge=1, le=LARGEST_NUMBER)], request: Request, room: Room, account: Anyone
) -> Response:
    job = room.batches.get(batch, account)
    if not (found := room.batches.rows(job, row - 1, 1).results):
        raise NotFoundError("That row has no result.")
    withdrawn, cited = room.batches.withdrawn_sources(job, row, row).get(row, []), cited_reviews(room, found)
    return render(request, "row", job=job, row=row, verdict=found[0], withdrawn=withdrawn, reviews=cited)


@router.post("/{batch}/review")
def submit_rows(
    batch: str,
    request: Request,
    room: Room,
    account: Anyone,
    row: Annotated[int | None, Form(ge=1, le=LARGEST_NUMBER)] = None,
) -> Response:
    sent = room.batches.send_to_review(room.batches.get(batch, account), row)
    more = " Send again for the next ones." * (sent == MOST_SENT_TO_REVIEW)
    return go(request, f"/batches/{batch}", f"Rows newly sent to the history and the queue: {sent:,}.{more}")


@router.post("/{batch}/retry")
def submit_retry(batch: str, request: Request, room: Room, account: Anyone) -> Response:
    room.batches.retry(room.batches.get(batch, account))
    return go(request, f"/batches/{batch}")


@router.post("/{batch}/delete")
def submit_batch_deletion(batch: str, request: Request, room: Room, account: Anyone) -> Response:
    room.batches.delete(room.batches.get(batch, account), account)
    return go(request, "/batches", "The batch was deleted.")
