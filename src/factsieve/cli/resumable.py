"""A batch's output file, which appears only when whole and survives an interruption."""

import hashlib
import logging
import os
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel, ValidationError

from factsieve.errors import InputError
from factsieve.storage.atomic import staged_file

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_CHECKPOINTS = 2.0


class Checkpoint(BaseModel):
    """How much of the partial file is known to be on disk, and what it was made from."""

    recipe: dict[str, str]
    size: int = 0
    outcomes: dict[str, int] = {}


def digest_of(paths: Iterable[Path]) -> str:
    """A digest of the contents of these files and folders."""
    digest = hashlib.sha256()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                with file.open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def partial_file(target: Path) -> Path:
    return target.with_name(f"{target.name}.partial")


def refuse_to_discard_partial(target: Path) -> None:
    if partial_file(target).exists():
        raise InputError(
            f"{partial_file(target)} holds an unfinished run. Add --resume to continue it, or --force to start again."
        )


class ResumableFile:
    def __init__(self, target: Path, recipe: dict[str, str], *, resume: bool) -> None:
        """`recipe` is everything that the results depend on, by the name that a message would give it."""
        self._target, self._partial = target, partial_file(target)
        self._checkpoint_file = target.with_name(f"{self._partial.name}.state")
        self._checkpoint = Checkpoint(recipe=recipe)
        if resume and self._partial.exists():
            self._checkpoint = self._load(recipe)
            logger.info("Resuming after %s rows.", f"{self.rows_done:,}")

    @property
    def rows_done(self) -> int:
        return sum(self._checkpoint.outcomes.values())

    def write(self, header: bytes, rows: Iterable[tuple[str, bytes]]) -> Counter[str]:
        """Write the remaining (outcome, bytes) rows, move the file into place and count all its outcomes."""
        self._target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self._partial.open("ab") as stream:
                stream.truncate(self._checkpoint.size)
                stream.seek(0, os.SEEK_END)
                if not self._checkpoint.size:
                    stream.write(header)
                self._append(stream, rows)
        except BaseException:
            if self.rows_done:
                logger.warning("Stopped after %s rows. Add --resume to continue.", f"{self.rows_done:,}")
            else:
                self._partial.unlink(missing_ok=True)
                self._checkpoint_file.unlink(missing_ok=True)
            raise
        self._partial.replace(self._target)
        self._checkpoint_file.unlink()
        return Counter(self._checkpoint.outcomes)

    def _append(self, stream: BinaryIO, rows: Iterable[tuple[str, bytes]]) -> None:
        # Size and outcome are noted in one step, so Ctrl-C cannot fall between them.
        written: list[tuple[int, str]] = []
        size, due = stream.tell(), time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS
        self._save(stream, written)
        try:
            for outcome, row in rows:
                size += stream.write(row)
                written.append((size, outcome))
                if (now := time.monotonic()) >= due:
                    saving, written, due = written, [], now + SECONDS_BETWEEN_CHECKPOINTS
                    self._save(stream, saving)
        finally:
            self._save(stream, written)

    def _save(self, stream: BinaryIO, written: list[tuple[int, str]]) -> None:
        stream.flush()
        os.fsync(stream.fileno())
        if written:
            outcomes = Counter(self._checkpoint.outcomes) + Counter(outcome for _, outcome in written)
            self._checkpoint = Checkpoint(recipe=self._checkpoint.recipe, size=written[-1][0], outcomes=outcomes)
        with staged_file(self._checkpoint_file) as staged:
            staged.write_text(self._checkpoint.model_dump_json(), encoding="utf-8")

    def _load(self, recipe: dict[str, str]) -> Checkpoint:
        start_again = "Use --force instead of --resume to start again."
        try:
            checkpoint = Checkpoint.model_validate_json(self._checkpoint_file.read_bytes())
        except FileNotFoundError, ValidationError:
            checkpoint = None
        if checkpoint is None or self._partial.stat().st_size < checkpoint.size:
            raise InputError(f"{self._partial} is damaged. {start_again}")
        if changed := [name for name, value in recipe.items() if checkpoint.recipe.get(name) != value]:
            raise InputError(f"Cannot resume, as the {' and '.join(changed)} changed. {start_again}")
        return checkpoint
