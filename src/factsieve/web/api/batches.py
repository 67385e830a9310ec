"""Tables that are checked in the background."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from factsieve.newsroom.records import PAGE_SIZE, BatchJob, Page
from factsieve.types import Verdict
from factsieve.web.access import LARGEST_NUMBER, Anyone, Cursor, Room, Size
from factsieve.web.downloads import TableFormat, as_csv, download
from factsieve.web.tables import Started, TableForm, start_batch

router = APIRouter(prefix="/batches", tags=["batches"])


class BatchForm(TableForm):
    method: str | None = None
    model: str | None = None


@router.post("", status_code=202)
async def add_batch(
    form: Annotated[BatchForm, Form(media_type="multipart/form-data")], room: Room, account: Anyone
) -> Started:
    """Upload a table. It is checked in the background, and goes on after a restart."""
    return await start_batch(room, form, room.menu.choose(form.method or None, form.model), account)


@router.get("")
def list_batches(room: Room, account: Anyone, cursor: Cursor = None, limit: Size = PAGE_SIZE) -> Page[BatchJob]:
    """Newest first. A checker sees their own."""
    return room.batches.page(account, cursor, limit)


@router.get("/{batch}")
def get_batch(batch: str, room: Room, account: Anyone) -> BatchJob:
    """How far it has come."""
    return room.batches.get(batch, account)


@router.get("/{batch}/rows")
def batch_rows(
    batch: str, room: Room, account: Anyone, cursor: Cursor = None, limit: Size = PAGE_SIZE
) -> Page[Verdict]:
    """The verdicts so far, a page at a time."""
    return room.batches.rows(room.batches.get(batch, account), cursor, limit)


@router.get("/{batch}/results", response_class=Response)
def batch_results(batch: str, room: Room, account: Anyone, format: TableFormat = "jsonl") -> Response:
    """One verdict for each row, in order. The file's name says if the batch is unfinished."""
    job = room.batches.get(batch, account)
    name = f"verdicts{'' if job.status == 'done' else '-unfinished'}.{format}"
    if format == "jsonl":
        return download(name, room.batches.results(job))
    return download(name, as_csv(room.batches.verdicts(job), room.batches.own_columns(job)))


@router.post("/{batch}/review")
def send_to_review(
    batch: str, room: Room, account: Anyone, row: Annotated[int | None, Query(ge=1, le=LARGEST_NUMBER)] = None
) -> dict[str, int]:
    """Put one row, or else the next 1,000 likely fakes, into the history and the queue."""
    return {"sent": room.batches.send_to_review(room.batches.get(batch, account), row)}


@router.post("/{batch}/retry", status_code=202)
def retry_batch(batch: str, room: Room, account: Anyone) -> BatchJob:
    """Go on from where a batch failed."""
    room.batches.retry(room.batches.get(batch, account))
    return room.batches.get(batch, account)


@router.delete("/{batch}", status_code=204)
def delete_batch(batch: str, room: Room, account: Anyone) -> None:
    """Stop it, and delete its file, its results and what the caches hold of it."""
    room.batches.delete(room.batches.get(batch, account), account)
