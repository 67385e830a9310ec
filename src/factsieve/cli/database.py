"""`factsieve database`"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from factsieve.cli import options
from factsieve.cli.destination import check_destination
from factsieve.errors import InputError
from factsieve.storage import DATABASE_FILE
from factsieve.storage.atomic import staged_file
from factsieve.storage.paths import exists, is_file

logger = logging.getLogger(__name__)

app = typer.Typer(help="Back the database up, restore it, or move it to PostgreSQL.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(metavar="FILE")]


@app.command()
def backup(file: File, force: Annotated[bool, typer.Option("--force", help="Replace FILE.")] = False) -> None:
    """Copy everything, as of one moment, into a SQLite file. The server may keep running."""
    from factsieve.settings import home_folder
    from factsieve.storage.copying import copy_database
    from factsieve.storage.database import Database

    settings, own = options.load_settings(None), home_folder() / DATABASE_FILE
    if not (settings.database_url or exists(own)):
        raise InputError(f"There is no database in {home_folder()}.")
    check_destination(file, [own], force=force)
    with staged_file(file) as staged:
        staged.touch(0o600)
        copy = Database(staged)
        counts = copy_database(
            Database.of_home(settings) if settings.database_url else Database(own, read_only=True), copy
        )
        copy.close()
    _report(counts, str(file))


@app.command()
def restore(file: File) -> None:
    """Fill an empty database from a backup."""
    _fill_from(file)


@app.command()
def move(assignments: options.Set = None) -> None:
    """Copy the home's SQLite database into the empty PostgreSQL one that FACTSIEVE_DATABASE_URL names."""
    from factsieve.settings import home_folder

    if not options.load_settings(assignments).database_url:
        raise InputError("Name the new database first: FACTSIEVE_DATABASE_URL=postgresql://USER:PASSWORD@HOST/NAME")
    _fill_from(home_folder() / DATABASE_FILE, assignments)
    logger.info("The SQLite file is kept, and is not used while FACTSIEVE_DATABASE_URL is set.")


def _fill_from(file: Path, assignments: list[str] | None = None) -> None:
    from factsieve.settings import home_folder
    from factsieve.storage.copying import copy_database
    from factsieve.storage.database import Database

    settings, own = options.load_settings(assignments), home_folder() / DATABASE_FILE
    if not is_file(file):
        raise InputError(f"{file} does not exist.")
    if not settings.database_url and own.exists() and own.samefile(file):
        raise InputError(f"{file} is the database itself.")
    source = Database(file, read_only=True)
    target = Database.of_home(settings)
    _report(copy_database(source, target), target.name)


def _report(counts: dict[str, int], target: str) -> None:
    listed = ", ".join(f"{name} {counts[name]:,}" for name in ("entries", "checks", "reviews", "batches", "accounts"))
    logger.info("Copied to %s: %s.", target, listed)
