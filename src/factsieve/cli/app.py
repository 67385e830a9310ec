"""The `factsieve` command."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from factsieve.cli import audit, check, data, database, demo, evaluate, library, serve, slim, train, user
from factsieve.cli.options import SeveralValuesCommand
from factsieve.cli.progress_bars import showing_progress
from factsieve.cli.terminal import message_console, showing_messages, use_utf8
from factsieve.errors import FactsieveError
from factsieve.text.printable import printable

INTERRUPTED = 130

app = typer.Typer(
    help="Says whether a news item is fake, real or not yet verifiable, and shows why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command()(demo.demo)
app.command(cls=SeveralValuesCommand)(check.check)
app.command(cls=SeveralValuesCommand)(train.train)
app.command(cls=SeveralValuesCommand)(evaluate.evaluate)
app.command()(audit.audit)
app.command(cls=SeveralValuesCommand)(serve.serve)
app.add_typer(library.app, name="library")
app.add_typer(data.app, name="data")
app.add_typer(slim.app, name="slim")
app.add_typer(user.app, name="user")
app.add_typer(database.app, name="database")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"factsieve {version('factsieve')}")
        raise typer.Exit


@app.callback()
def _top_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Gives the command its --version."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command and exit: 0 whatever the verdict, 2 for bad usage or input, 1 for a failure."""
    use_utf8()
    console = message_console()

    def fail(message: str, exit_code: int) -> NoReturn:
        console.print(printable(f"Error: {message}"), style="red")
        sys.exit(exit_code)

    try:
        with showing_messages(console), showing_progress(console):
            try:
                app(arguments, prog_name="factsieve")
            finally:
                sys.stdout.flush()
    except FactsieveError as error:
        fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except MemoryError:
        fail("Out of memory.", 1)
    except BrokenPipeError:
        _drop_unwritten_results()
        sys.exit(1)
    except OSError as error:
        _drop_unwritten_results()
        fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 1)


def _drop_unwritten_results() -> None:
    """Python flushes once more on its way out, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
