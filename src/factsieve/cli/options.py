"""Flags that several commands share."""

import datetime as dt
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from factsieve.errors import InputError
from factsieve.net.addresses import is_link

if TYPE_CHECKING:
    from factsieve.settings import Settings


def _iso_date(written: str) -> dt.date:
    try:
        return dt.date.fromisoformat(written)
    except ValueError:
        raise typer.BadParameter(f"{written!r} is not a date written as YYYY-MM-DD.") from None


Text = Annotated[str | None, typer.Argument(metavar="TEXT", help="One item's text, or - for standard input.")]
File = Annotated[
    Path | None, typer.Option("--file", help="A table, document, screenshot or folder; - for standard input.")
]
Out = Annotated[Path | None, typer.Option("--out", help="Write to this file instead of standard output.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what is already at --out.")]
Method = Annotated[
    str | None, typer.Option("--method", metavar="M", help="auto (the default), screen, slim, rgpa, llm or llm-gan.")
]
Llm = Annotated[
    str | None, typer.Option("--llm", metavar="NAME", help="A hub model or folder, or with --llm-url a server's model.")
]
LlmUrl = Annotated[str | None, typer.Option("--llm-url", metavar="URL", help="An OpenAI-compatible server.")]
Web = Annotated[bool, typer.Option("--web", help="Search the web for what the library leaves open.")]
Port = Annotated[int, typer.Option("--port", metavar="P", min=0, max=65535, help="0 takes any free port.")]
Ray = Annotated[str | None, typer.Option("--ray", metavar="ADDRESS", help="Run on this Ray cluster; local starts one.")]
Cases = Annotated[
    list[str] | None,
    typer.Option("--cases", metavar="PATH...", help="Files, folders or links of past fact-checks."),
]
Evidence = Annotated[
    list[str] | None, typer.Option("--evidence", metavar="PATH...", help="Files, folders or links of documents.")
]
Set = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change any setting.")]
AsOf = Annotated[
    dt.date | None,
    typer.Option("--as-of", parser=_iso_date, metavar="YYYY-MM-DD", help="Ignore sources dated after this day."),
]
MaxError = Annotated[
    float | None,
    typer.Option("--max-error", help="The share of a model's verdicts that may be wrong; 0.05 in training."),
]
FakeRate = Annotated[
    float | None, typer.Option("--fake-rate", help="The share of fakes you expect, if not that in training.")
]
Seed = Annotated[int | None, typer.Option("--seed", help="Seed of every random choice.")]
View = Annotated[
    str | None,
    typer.Option("--view", metavar="V", help="full, keywords, pos, ner, lead, title, author, or some joined by +."),
]
Keep = Annotated[float | None, typer.Option("--keep", metavar="K", help="The share of words a view keeps; 0.25.")]
Encoder = Annotated[str | None, typer.Option("--encoder", metavar="NAME", help="The encoder: a hub model or folder.")]
TextColumn = Annotated[str | None, typer.Option("--text-column", metavar="NAME", help="The column of texts.")]
TitleColumn = Annotated[str | None, typer.Option("--title-column", metavar="NAME", help="The column of titles.")]
LabelColumn = Annotated[str | None, typer.Option("--label-column", metavar="NAME", help="The column of labels.")]
FakeLabel = Annotated[
    str | None,
    typer.Option("--fake-label", metavar="VALUE", help="The label that means fake; separate several by commas."),
]


def load_settings(assignments: list[str] | None, *, use_home: bool = True, **flags: Any) -> Settings:
    """A setting's own flag outranks --set."""
    from factsieve.settings import Settings

    given: dict[str, Any] = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        name = key.strip().replace("-", "_")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}.")
        if name not in Settings.model_fields:
            raise InputError(f"Unknown setting {key!r}. The settings are: {', '.join(Settings.model_fields)}.")
        given[name] = value
    given |= {name: value for name, value in flags.items() if value is not None}
    return Settings.load(use_home=use_home, **given)


class SeveralValuesCommand(TyperCommand):
    """Lets --cases, --evidence and --set take several values at once, as a shell's glob gives them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(_repeating_flags(args)))
        except typer.BadParameter:
            # One of the values may have been the command's own argument: `train --cases A TRAIN`.
            ctx.params.clear()
            return super().parse_args(ctx, args)


def _repeating_flags(arguments: list[str]) -> Iterator[str]:
    """Turn `--cases A B` into `--cases A --cases B`."""
    flag, has_value = None, False
    for argument in arguments:
        if argument.startswith("-"):
            name, equals, _ = argument.partition("=")
            flag, has_value = name if name in ("--cases", "--evidence", "--set") else None, bool(equals)
        elif flag and not has_value:
            has_value = True
        elif flag and _could_follow(flag, argument):
            yield flag
        else:
            flag = None
        yield argument


def _could_follow(flag: str, argument: str) -> bool:
    return bool(re.match(r"[\w-]+=", argument)) if flag == "--set" else looks_like_path(argument)


def looks_like_path(argument: str) -> bool:
    from factsieve.reading.formats import format_of

    if is_link(argument):
        return False
    path = Path(argument)
    return bool(argument) and (path.exists() or (" " not in argument and format_of(path) is not None))
