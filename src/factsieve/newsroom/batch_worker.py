"""Running batches. A job is held by a lease, so that it is claimed once and outlives its worker."""

import datetime as dt
import json
import logging
import statistics
import threading
import time
import uuid
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import islice
from typing import Any

import sqlalchemy as sa

from factsieve.errors import FactsieveError, UnavailableError
from factsieve.library import Library
from factsieve.newsroom.cited import note_citations
from factsieve.newsroom.engine import Checked, Engine
from factsieve.newsroom.intake import Upload, readable
from factsieve.newsroom.menu import Choice, Menu
from factsieve.newsroom.records import now
from factsieve.reading import Columns
from factsieve.reading.batches import Batch
from factsieve.storage.tables import batch_results, batches, uploads
from factsieve.types import Item, Verdict

logger = logging.getLogger(__name__)

LEASE = dt.timedelta(seconds=10)
_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_PER_STEP = 0.5
_SECONDS_PER_TURN = 30
"""After which a long batch lets those that wait go first."""
_FEWEST_ROWS, _MOST_ROWS = 16, 2048
_MOST_ATTEMPTS = 5


class _LostError(Exception):
    """The job was deleted, or is no longer this worker's."""


class BatchWorker:
    def __init__(self, library: Library, engine: Engine, menu: Menu) -> None:
        self._library, self._database, self._engine, self._menu = library, library.database, engine, menu
        self._name = uuid.uuid4().hex
        self._holding: str | None = None
        self._stopping, self._woken = threading.Event(), threading.Event()

    def start(self) -> None:
        for loop in (self._work, self._keep_lease):
            threading.Thread(target=loop, daemon=True).start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Hand the job back, so that the next start need not wait for the lease to end."""
        self._stopping.set()
        self._woken.set()
        if holding := self._holding:
            with suppress(FactsieveError, _LostError):
                self._hand_back(holding)

    def _work(self) -> None:
        while not self._stopping.is_set():
            try:
                if job := self._claim():
                    self._run(job)
                    continue
            except UnavailableError, _LostError:
                pass  # the lease runs out, and the job goes on from its last stored row
            except Exception:
                logger.exception("A batch could not be run.")
            self._holding = None
            self._woken.wait(_SECONDS_BETWEEN_LOOKS)
            self._woken.clear()

    def _keep_lease(self) -> None:
        while not self._stopping.wait(LEASE.total_seconds() / 5):
            if holding := self._holding:
                with suppress(FactsieveError, _LostError):
                    self._update(holding, held_until=now() + LEASE)

    def _claimable(self) -> Sequence[Any]:
        """Whichever has waited longest comes first."""
        offered = sa.tuple_(batches.c.method, batches.c.model).in_([tuple(each) for each in self._menu.choices])
        return self._database.read(sa.select(batches.c.id).where(_is_free(), offered).order_by(batches.c.held_until))

    def _claim(self) -> Any:
        for row in self._claimable():
            mine = {"status": "running", "worker": self._name, "held_until": now() + LEASE}
            claiming = (
                sa.update(batches)
                .where(batches.c.id == row.id, _is_free())
                .values(attempts=batches.c.attempts + 1, **mine)
            )
            with self._database.transaction(write=True) as connection:
                if job := connection.execute(claiming.returning(batches)).first():
                    self._holding = job.id
                    return job
        return None

    def _run(self, job: Any) -> None:
        try:
            if job.attempts > _MOST_ATTEMPTS:
                raise FactsieveError(f"It was interrupted {_MOST_ATTEMPTS} times at row {job.done + 1:,}.")
            (stored,) = self._database.read(sa.select(uploads.c.content).filter_by(batch=job.id))
            with readable(Upload(job.name, stored.content)) as path:
                table = Batch(path, Columns(**json.loads(job.columns)), keep_columns=True)
                self._update(job.id, total=job.total or table.count())
                self._check(job, islice(table.items(), job.done, None))
        except UnavailableError:
            raise
        except FactsieveError as error:
            self._update(job.id, status="failed", error=str(error))
            return
        with self._database.transaction(write=True):
            self._update(job.id, status="done", total=batches.c.done)
            self._database.change(sa.delete(uploads).filter_by(batch=job.id))

    def _check(self, job: Any, items: Iterator[Item]) -> None:
        """Steps are stored in order, while the next ones are being checked."""
        done, size, turn_ends = job.done, _FEWEST_ROWS, time.monotonic() + _SECONDS_PER_TURN
        outcomes, own = Counter(json.loads(job.outcomes)), dict.fromkeys(json.loads(job.own_columns))
        running: deque[tuple[list[Item], Future[Checked]]] = deque()
        checking = ThreadPoolExecutor(self._engine.batch_steps)
        with ExitStack() as ending:
            ending.callback(checking.shutdown, cancel_futures=True)

            def start_step() -> None:
                if step := list(islice(items, size)):
                    for item in step if job.private else ():
                        item.private = True
                    running.append((step, checking.submit(self._engine.check, Choice(job.method, job.model), step)))

            for _ in range(self._engine.batch_steps + 1):  # one waits ready, so that checking never pauses
                start_step()
            while running:
                step, future = running.popleft()
                checked = future.result()
                pace = max(statistics.fmean(each.cost.seconds for each in checked.verdicts), 1e-9)
                size = min(max(int(_SECONDS_PER_STEP / pace), _FEWEST_ROWS), 2 * size, _MOST_ROWS)
                start_step()
                outcomes.update(verdict.verdict or "error" for verdict in checked.verdicts)
                own |= {name: None for item in step for name in item.columns or ()}
                tally = {"outcomes": json.dumps(outcomes), "own_columns": json.dumps([*own])}
                self._store(job.id, done, step, checked, tally)
                done += len(step)
                if running and time.monotonic() > turn_ends and self._claimable():
                    self._hand_back(job.id)
                    raise _LostError

    def _hand_back(self, batch: str) -> None:
        self._update(batch, worker=None, held_until=now(), status="queued", attempts=0)

    def _store(self, batch: str, first: int, items: list[Item], checked: Checked, tally: dict[str, str]) -> None:
        as_json = Verdict.__pydantic_serializer__.to_json
        chunk = {
            "verdicts": b"\n".join(map(as_json, checked.verdicts)) + b"\n",
            "private_rows": json.dumps([row for row, item in enumerate(items, first + 1) if item.private]),
            "cached": json.dumps(checked.cache_files),
        }
        rows = enumerate(checked.verdicts, first + 1)
        citing = [({"batch": batch, "batch_row": row}, verdict) for row, verdict in rows if verdict.citations]
        with self._database.transaction(write=True) as connection:
            self._update(batch, batches.c.done == first, done=first + len(items), attempts=0, **tally)
            connection.execute(sa.insert(batch_results), {"batch": batch, "first_row": first, **chunk})
            note_citations(self._library, citing, web=self._menu.web)

    def _update(self, batch: str, *conditions: sa.ColumnElement[bool], **values: Any) -> None:
        mine = batches.c.id == batch, batches.c.worker == self._name, batches.c.status == "running"
        if not self._database.change(sa.update(batches).where(*mine, *conditions).values(values)):
            raise _LostError


def _is_free() -> sa.ColumnElement[bool]:
    return batches.c.status.in_(("queued", "running")) & (batches.c.held_until <= now())
