"""Checking items and delivering the verdicts."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from factsieve import progress
from factsieve.cli.destination import write_to_stdout
from factsieve.cli.progress_bars import task_beside_results
from factsieve.cli.resumable import ResumableFile
from factsieve.cli.verdict_formats import VerdictFormat
from factsieve.types import Item

if TYPE_CHECKING:
    from factsieve.checker import Checker

logger = logging.getLogger(__name__)

Row = tuple[str, bytes]
Check = Callable[[Iterable[Item]], Iterator[Row]]
"""Gives each item's outcome, and its bytes in the output."""


def in_process(checker: Checker, form: VerdictFormat) -> Check:
    return lambda items: ((verdict.verdict or "error", form.encode(verdict)) for verdict in checker.stream(items))


def print_verdicts(check: Check, items: Iterable[Item], header: bytes) -> Counter[str]:
    outcomes: Counter[str] = Counter()

    def chunks(advance: progress.Advance) -> Iterator[bytes]:
        yield header
        for outcome, row in _counted(check(items), advance):
            outcomes[outcome] += 1
            yield row

    with task_beside_results("Checking") as advance:
        write_to_stdout(chunks(advance))
    return outcomes


def save_verdicts(check: Check, items: Iterable[Item], header: bytes, file: ResumableFile) -> Counter[str]:
    with progress.task("Checking") as advance:
        advance(file.rows_done)
        return file.write(header, _counted(check(islice(items, file.rows_done, None)), advance))


def report_outcomes(outcomes: Counter[str]) -> None:
    counts = ", ".join(f"{outcomes[name]:,} {name}" for name in ("fake", "real", "unverified"))
    level = logging.WARNING if outcomes["error"] else logging.INFO
    logger.log(level, f"Rows: {outcomes.total():,}. Verdicts: {counts}. Errors: {outcomes['error']:,}.")


def _counted(rows: Iterable[Row], advance: progress.Advance) -> Iterator[Row]:
    for row in rows:
        advance(1)
        yield row
