"""`factsieve data`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from factsieve.cli import options

app = typer.Typer(help="Fetch public data sets to train and measure on.", no_args_is_help=True)


@app.command("list")
def list_sets() -> None:
    """List the sets, with their terms."""
    from factsieve.datasets.catalogue import SETS
    from factsieve.datasets.getting import terms_of

    print("\n\n".join(f"{name}: {terms_of(data)}" for name, data in SETS.items()))


@app.command()
def get(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `data list` shows it.")],
    out: Annotated[Path | None, typer.Option("--out", metavar="DIR", help="By default ./NAME.")] = None,
    mirror: Annotated[
        str | None, typer.Option("--mirror", metavar="URL", help="Another folder of the same files.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the terms without being asked.")] = False,
    force: options.Force = False,
) -> None:
    """Show a set's terms, download it from its makers, and convert it."""
    from factsieve.datasets import getting

    print(getting.terms_of(getting.find(name)), file=sys.stderr, flush=True)
    if not yes and sys.stdin.isatty():
        typer.confirm("Download it on these terms?", abort=True, err=True)
    for path, rows in getting.get(name, out or Path(name), mirror=mirror, force=force).items():
        print(f"{path}: {rows:,} rows")
