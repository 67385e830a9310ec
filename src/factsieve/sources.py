"""The library that one run searches: a stored one, files named for the run, or both."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Union

from factsieve.errors import InputError
from factsieve.reading import Columns
from factsieve.settings import Settings, home_folder
from factsieve.storage import DATABASE_FILE
from factsieve.storage.paths import exists

if TYPE_CHECKING:
    from factsieve.library import Library

GivenLibrary = Union["Library", str, Path, Literal[False], None]
"""A Library, its folder, None for the home's library or False for none."""


class Sources(NamedTuple):
    stored: Library | None = None
    searched: Library | None = None
    """None if there is nothing to find."""


def as_sources(paths: str | Path | Sequence[str | Path]) -> Sequence[str | Path]:
    """A lone string is one path, not a sequence of characters."""
    return [paths] if isinstance(paths, str | Path) else list(paths)


def open_sources(
    library: GivenLibrary,
    cases: Sequence[str | Path],
    evidence: Sequence[str | Path],
    columns: Columns,
    settings: Settings,
) -> Sources:
    if library is None and not (settings.database_url or exists(home_folder() / DATABASE_FILE)):
        library = False
    if library is False and not cases and not evidence:
        return Sources()
    from factsieve.library import Library

    if library is None:
        library = Library(settings=settings)
    elif isinstance(library, str | Path):
        if not exists(Path(library).expanduser() / DATABASE_FILE):
            raise InputError(f"There is no library in {library}.")
        library = Library(library, settings=settings)
    stored = searched = library or None
    if cases or evidence:
        searched = Library.temporary(settings=settings, over=stored)
        searched.add(cases, "case", columns)
        searched.add(evidence, "evidence", columns)
    return Sources(stored, searched if searched and searched.holds() else None)
