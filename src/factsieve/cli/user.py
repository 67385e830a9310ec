"""`factsieve user`"""

import logging
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from factsieve.cli import options

if TYPE_CHECKING:
    from factsieve.newsroom.accounts import Accounts

logger = logging.getLogger(__name__)

app = typer.Typer(help="Keep the accounts and API tokens of a shared server.", no_args_is_help=True)

# Not imported from types, which would load pydantic for --help.
Role = Literal["checker", "reviewer", "admin"]
Name = Annotated[str, typer.Argument(metavar="NAME")]


def _accounts() -> Accounts:
    from factsieve.newsroom.accounts import Accounts
    from factsieve.storage.database import Database

    return Accounts(Database.of_home(options.load_settings(None)))


def _new_password() -> str:
    """Never from a flag, which other users of the machine could read."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


@app.command()
def add(
    name: Name,
    role: Annotated[Role, typer.Option("--role", help="What the account may do.")] = "checker",
    no_password: Annotated[
        bool, typer.Option("--no-password", help="For a program, which needs only a token.")
    ] = False,
) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    _accounts().add(name, role, None if no_password else _new_password())
    logger.info("Added %s as %s.", name, role)


@app.command("list")
def list_accounts() -> None:
    """List the accounts."""
    for account in _accounts().all():
        print(f"{account.name}\t{account.role}{'' if account.active else ', disabled'}")


@app.command("role")
def set_role(name: Name, role: Annotated[Role, typer.Argument(metavar="ROLE")]) -> None:
    """Make an account a checker, reviewer or admin."""
    _accounts().set_role(name, role)


@app.command()
def password(name: Name) -> None:
    """Set a new password, and sign the account out everywhere."""
    _accounts().set_password(name, _new_password())


@app.command()
def token(name: Name) -> None:
    """Print a new API token. It is shown only this once."""
    print(_accounts().issue_token(name))


@app.command()
def revoke(name: Name) -> None:
    """Revoke all of an account's API tokens."""
    _accounts().revoke_tokens(name)


@app.command()
def disable(name: Name) -> None:
    """Shut an account out at once. What it did is kept."""
    _accounts().set_active(name, active=False)


@app.command()
def enable(name: Name) -> None:
    """Let a disabled account sign in again."""
    _accounts().set_active(name, active=True)
