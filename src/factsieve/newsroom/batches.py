"""Uploaded tables and their results. Rows stay out of the history until someone sends them to review."""

import hashlib
import json
import uuid
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

import sqlalchemy as sa

from factsieve.errors import InputError, NotFoundError
from factsieve.newsroom.events import log_event
from factsieve.newsroom.history import History, Request
from factsieve.newsroom.intake import Upload, readable
from factsieve.newsroom.menu import Choice
from factsieve.newsroom.records import PAGE_SIZE, Account, BatchJob, Page, now
from factsieve.newsroom.urgency import Urgency, urgency_of
from factsieve.reading import Columns
from factsieve.reading.batches import Batch
from factsieve.storage import caches
from factsieve.storage.database import Database
from factsieve.storage.tables import batch_results, batches, citations, uploads
from factsieve.types import Item, Verdict

MOST_SENT_TO_REVIEW = 1000
_MOST_FLAGS_SHOWN = 100
_FLAG_COLUMN = "withdrawn_sources"


class Batches:
    def __init__(self, database: Database, history: History) -> None:
        self._database, self._history = database, history

    def add(self, upload: Upload, columns: Columns, choice: Choice, account: Account, *, private: bool) -> BatchJob:
        with readable(upload) as path:
            Batch(path, columns)  # a file that cannot be read is refused now, not later
        name = uuid.uuid4().hex
        job = {"id": name, "account": account.name, "name": upload.safe_name, "private": private, **choice._asdict()}
        job |= {"columns": json.dumps(asdict(columns)), "own_columns": "[]", "outcomes": "{}", "status": "queued"}
        with self._database.transaction(write=True) as connection:
            connection.execute(sa.insert(batches).values(**job, done=0, attempts=0, created_at=now(), held_until=now()))
            connection.execute(sa.insert(uploads).values(batch=name, content=upload.content))
        return self.get(name, account)

    def get(self, batch: str, viewer: Account) -> BatchJob:
        rows = self._database.read(_visible_to(viewer).where(batches.c.id == batch.replace("\0", "")))
        if not rows:
            raise NotFoundError("There is no such batch. It may have been deleted.")
        flagged = sa.select(citations.c.batch_row).where(citations.c.batch == batch, citations.c.withdrawn).distinct()
        flags = self._database.read(flagged.order_by(citations.c.batch_row).limit(_MOST_FLAGS_SHOWN))
        return _job(rows[0], [flag.batch_row for flag in flags])

    def page(self, viewer: Account, cursor: int | None = None, size: int = PAGE_SIZE) -> Page[BatchJob]:
        start = cursor or 0
        rows = self._database.read(
            _visible_to(viewer).order_by(batches.c.created_at.desc()).slice(start, start + size + 1)
        )
        return Page.starting_at(start, size, [_job(row, []) for row in rows])

    def own_columns(self, job: BatchJob) -> list[str]:
        (row,) = self._database.read(sa.select(batches.c.own_columns).where(batches.c.id == job.id))
        return [*json.loads(row.own_columns), *[_FLAG_COLUMN] * bool(job.flagged_rows)]

    def results(self, job: BatchJob) -> Iterator[bytes]:
        """JSON Lines, in the order of the rows."""
        for chunk in self._chunks(job, 0):
            if job.flagged_rows:
                yield b"".join(each.model_dump_json().encode() + b"\n" for each in self._flagged(job, chunk))
            else:
                yield chunk.verdicts

    def verdicts(self, job: BatchJob, skipped: int = 0) -> Iterator[Verdict]:
        return (each for chunk in self._chunks(job, skipped) for each in self._flagged(job, chunk, skipped))

    def rows(self, job: BatchJob, cursor: int | None = None, size: int = PAGE_SIZE) -> Page[Verdict]:
        start = cursor or 0
        return Page.starting_at(start, size, list(islice(self.verdicts(job, start), size + 1)))

    def withdrawn_sources(self, job: BatchJob, first: int, last: int) -> dict[int, list[str]]:
        """By row."""
        flags = sa.select(citations.c.batch_row, citations.c.source).filter_by(batch=job.id, withdrawn=True).distinct()
        found: dict[int, list[str]] = {}
        for row, source in self._database.read(flags.where(citations.c.batch_row.between(first, last))):
            found.setdefault(row, []).append(source)
        return found

    def send_to_review(self, job: BatchJob, row: int | None = None) -> int:
        """One row, counted from 1, or else the next likely fakes. Returns how many had not been sent before."""
        sent, choice = 0, Choice(job.method, job.model or "")
        for chunk in self._chunks(job, row - 1 if row else 0):
            private, wanted = set(json.loads(chunk.private_rows)), {}
            for number, line in enumerate(chunk.verdicts.splitlines(), start=chunk.first_row + 1):
                verdict = Verdict.model_validate_json(line)
                if number == row if row else (urgency_of(verdict) or 0) >= Urgency.leans_fake:
                    name = hashlib.sha256(f"{job.id}/{number}".encode()).hexdigest()[:32]
                    wanted[name] = Request(Item(private=number in private), choice, job.account, check_id=name), verdict
            known = self._history.holds(list(wanted))
            if new := [pair for name, pair in wanted.items() if name not in known][: MOST_SENT_TO_REVIEW - sent]:
                requests, verdicts = zip(*new, strict=True)
                sent += len(self._history.record(requests, verdicts, json.loads(chunk.cached)))
            if row or sent >= MOST_SENT_TO_REVIEW:
                break
        return sent

    def retry(self, job: BatchJob) -> None:
        failed = sa.update(batches).where(batches.c.id == job.id, batches.c.status == "failed")
        if not self._database.change(failed.values(status="queued", error=None, attempts=0, held_until=now())):
            raise InputError("Only a batch that failed can be tried again.")

    def delete(self, job: BatchJob, account: Account) -> None:
        """One that is running stops."""
        account.require_own(job.account, "batch")
        with self._database.transaction(write=True) as connection:
            for cached in connection.scalars(sa.select(batch_results.c.cached).filter_by(batch=job.id)):
                caches.forget(json.loads(cached))
            connection.execute(sa.delete(batches).where(batches.c.id == job.id))
            log_event(self._database, account.name, "deleted a batch", job.id)
        self._database.wipe_log()

    def _flagged(self, job: BatchJob, chunk: Any, skipped: int = 0) -> Iterator[Verdict]:
        rows = list(enumerate(chunk.verdicts.splitlines(), chunk.first_row + 1))[max(skipped - chunk.first_row, 0) :]
        withdrawn = self.withdrawn_sources(job, rows[0][0], rows[-1][0]) if job.flagged_rows else {}
        for row, line in rows:
            verdict = Verdict.model_validate_json(line)
            if row in withdrawn:
                verdict.columns = (verdict.columns or {}) | {_FLAG_COLUMN: ", ".join(withdrawn[row])}
            yield verdict

    def _chunks(self, job: BatchJob, skipped: int) -> Iterator[Any]:
        """One query each, so that a slow download holds no connection."""
        starts = (
            sa.select(batch_results.c.first_row).filter_by(batch=job.id).where(batch_results.c.first_row < job.done)
        )
        firsts = sorted(row.first_row for row in self._database.read(starts))
        for first, following in zip(firsts, [*firsts[1:], job.done], strict=False):
            if following > skipped:
                yield from self._database.read(sa.select(batch_results).filter_by(batch=job.id, first_row=first))


def _visible_to(viewer: Account) -> sa.Select[Any]:
    return sa.select(batches).where(sa.true() if viewer.may("reviewer") else batches.c.account == viewer.name)


def _job(row: Any, flagged: list[int]) -> BatchJob:
    decoded = {"outcomes": json.loads(row.outcomes), "model": row.model or None, "flagged_rows": flagged}
    return BatchJob(**dict(row._mapping) | decoded)
