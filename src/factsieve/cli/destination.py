"""Where results may be written."""

import sys
from collections.abc import Iterable
from pathlib import Path

from factsieve.errors import InputError
from factsieve.storage.paths import exists


def check_destination(out: Path, inputs: Iterable[Path | None], *, force: bool) -> None:
    """Refuse to write over an input, or over anything else without --force."""
    if out.suffix.lower() in (".gz", ".xlsx", ".xls"):
        raise InputError(f"Cannot write {out.suffix} files. Name a .jsonl, .csv or .txt file.")
    if not exists(out):
        return
    if not out.is_file():
        raise InputError(f"{out} is not a regular file. Name another with --out.")
    for path in filter(None, inputs):
        if path.exists() and (path.samefile(out) or out.resolve().is_relative_to(path.resolve())):
            raise InputError(f"{out} is an input of this command. Name another file with --out.")
    if not force:
        raise InputError(f"{out} exists. Add --force to replace it.")


def write_to_stdout(chunks: Iterable[bytes]) -> None:
    sys.stdout.flush()
    stream, watched = sys.stdout.buffer, sys.stdout.isatty()
    for chunk in chunks:
        stream.write(chunk)
        if watched:
            stream.flush()
    stream.flush()
