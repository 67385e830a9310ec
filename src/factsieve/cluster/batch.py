"""`check --ray`: the checker on Ray Data. The model and the library travel with the job, so nodes share no disk."""

import logging
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from factsieve.checker import Checker
from factsieve.cluster.connection import connected, keep_to_own_cores, require_room, resources_of, room_for_replicas
from factsieve.errors import FactsieveError
from factsieve.library import Library
from factsieve.library.library import Packed
from factsieve.settings import Settings
from factsieve.sources import GivenLibrary
from factsieve.types import Item, Verdict

Encode = Callable[[Verdict], bytes]

_BATCHES_PER_BLOCK = 4
_MOST_SEARCHED_PER_BLOCK = 256
# So much of the input is in the cluster at a time.
_WINDOW_BYTES = 400_000_000


@dataclass(frozen=True)
class Job:
    settings: Settings
    options: dict[str, Any]
    """Further keywords of Checker."""
    model_files: dict[str, bytes]
    library: Packed | None
    library_revision: int | None
    encoder: Callable[[], Encode]


class Worker:
    def __init__(self, reference: bytes) -> None:
        import ray

        self._job: Job = ray.get(pickle.loads(reference))
        self._folder = tempfile.TemporaryDirectory(prefix="factsieve-model-")
        keep_to_own_cores(self._job.settings)

    def __call__(self, block: dict[str, np.ndarray]) -> dict[str, list[bytes]]:
        return {"rows": [pickle.dumps(self._rows(pickle.loads(items))) for items in block["items"]]}

    def _rows(self, items: list[Item]) -> list[tuple[str, bytes]] | FactsieveError:
        """Our own errors are returned, since Ray would wrap their messages in tracebacks."""
        try:
            verdicts, encode = self._checker.check_many(items), self._job.encoder()
        except FactsieveError as error:
            return error
        for verdict in verdicts:
            verdict.library_revision = self._job.library_revision
        return [(verdict.verdict or "error", encode(verdict)) for verdict in verdicts]

    @cached_property
    def _checker(self) -> Checker:
        job, folder = self._job, Path(self._folder.name)
        for name, content in job.model_files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        library: GivenLibrary = Library.unpack(job.library, job.settings) if job.library else False
        return Checker(folder if job.model_files else None, library, settings=job.settings, **job.options)


def rows_on_ray(
    address: str,
    checker: Checker,
    model: Path | None,
    encoder: Callable[[], Encode],
    items: Iterable[Item],
    **options: Any,
) -> Iterator[tuple[str, bytes]]:
    """What `checker` would give, in the same order. `options` are the keywords `web` and `as_of` that it was given."""
    settings, files = checker.settings, model.expanduser().rglob("*") if model else ()
    model_files = {
        path.relative_to(model.expanduser()).as_posix(): path.read_bytes() for path in files if model and path.is_file()
    }
    library = checker.searched.pack() if checker.searched else None
    with connected(address):
        import pyarrow
        import ray
        import ray.data

        require_room(address, settings, 1)
        workers = max(room_for_replicas(settings), 1)
        if "max_replicas" in settings.model_fields_set:
            workers = min(workers, settings.max_replicas)
        _quieten(ray.data.DataContext.get_current())
        size = _BATCHES_PER_BLOCK * checker.batch_size
        blocks = _blocks(iter(items), min(size, _MOST_SEARCHED_PER_BLOCK) if library else size)
        while window := [pyarrow.table({"items": [block]}) for block in _window(blocks)]:
            used = min(workers, len(window))
            shared = settings.model_copy(update={"max_llm_calls": settings.max_llm_calls // used})
            job = Job(
                shared, options | {"method": checker.method}, model_files, library, checker.library_revision, encoder
            )
            reference = ray.cloudpickle.dumps(ray.put(job))  # as bytes it is kept for workers that restart
            checked = ray.data.from_arrow(window).map_batches(
                Worker,
                fn_constructor_args=(reference,),
                batch_size=None,
                compute=ray.data.ActorPoolStrategy(size=used),
                **resources_of(settings),  # type: ignore[arg-type]
            )
            del window
            for block in checked.iter_rows():
                if isinstance(rows := pickle.loads(block["rows"]), FactsieveError):
                    raise rows
                yield from rows


def _blocks(items: Iterator[Item], size: int) -> Iterator[bytes]:
    while some := list(islice(items, size)):
        yield pickle.dumps(some)


def _window(blocks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    while size < _WINDOW_BYTES and (block := next(blocks, None)):
        size += len(block)
        yield block


def _quieten(context: Any) -> None:
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
