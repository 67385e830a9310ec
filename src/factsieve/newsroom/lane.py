"""Work that arrives together is done together."""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress

from factsieve.errors import BusyError, UnavailableError

_MOST_WAITING = 1000


class Lane[Job, Result]:
    """A job never waits for company: a worker takes whatever queued up while it was busy."""

    def __init__(self, work: Callable[[list[Job]], Sequence[Result]], workers: int, most_at_once: int) -> None:
        self._work, self._most_at_once = work, most_at_once
        self._waiting: queue.SimpleQueue[tuple[Job, Future[Result]] | None] = queue.SimpleQueue()
        for _ in range(workers):
            threading.Thread(target=self._run, daemon=True).start()

    @property
    def waiting(self) -> int:
        return self._waiting.qsize()

    def submit(self, job: Job) -> Future[Result]:
        if self.waiting >= _MOST_WAITING:
            raise BusyError(f"{_MOST_WAITING:,} checks are waiting already. Try again shortly, or upload a batch.")
        future: Future[Result] = Future()
        self._waiting.put((job, future))
        return future

    def close(self) -> None:
        self._waiting.put(None)

    def _run(self) -> None:
        while True:
            taken = [self._waiting.get()]
            with suppress(queue.Empty):
                while len(taken) < self._most_at_once:
                    taken.append(self._waiting.get_nowait())
            if wanted := [each for each in taken if each and each[1].set_running_or_notify_cancel()]:
                self._settle(wanted)
            if None in taken:
                self.close()  # for the next worker
                return

    def _settle(self, taken: list[tuple[Job, Future[Result]]]) -> None:
        try:
            results = self._work([job for job, _ in taken])
        except Exception as error:
            for each in taken:
                if len(taken) == 1 or isinstance(error, UnavailableError):
                    each[1].set_exception(error)
                else:  # one job's fault must not fail its neighbours
                    self._settle([each])
            return
        for (_, future), result in zip(taken, results, strict=True):
            future.set_result(result)
