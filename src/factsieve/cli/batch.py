"""Checking items and delivering the verdicts."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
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


def print_verdicts(checker: "Checker", items: Iterable[Item], form: VerdictFormat) -> Counter[str]:
    outcomes: Counter[str] = Counter()

    def chunks(advance: progress.Advance) -> Iterator[bytes]:
        yield form.header
        for outcome, row in _rows(checker, items, form, advance):
            outcomes[outcome] += 1
            yield row

    with task_beside_results("Checking") as advance:
        write_to_stdout(chunks(advance))
    return outcomes


def save_verdicts(checker: "Checker", items: Iterable[Item], form: VerdictFormat, file: ResumableFile) -> Counter[str]:
    with progress.task("Checking") as advance:
        advance(file.rows_done)
        return file.write(form.header, _rows(checker, islice(items, file.rows_done, None), form, advance))


def report_outcomes(outcomes: Counter[str]) -> None:
    counts = ", ".join(f"{outcomes[name]:,} {name}" for name in ("fake", "real", "unverified"))
    level = logging.WARNING if outcomes["error"] else logging.INFO
    logger.log(level, f"Rows: {outcomes.total():,}. Verdicts: {counts}. Errors: {outcomes['error']:,}.")


def _rows(
    checker: "Checker", items: Iterable[Item], form: VerdictFormat, advance: progress.Advance
) -> Iterator[tuple[str, bytes]]:
    for verdict in checker.stream(items):
        advance(1)
        yield verdict.verdict or "error", form.encode(verdict)
