"""`factsieve audit`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from factsieve.cli import options
from factsieve.cli.terminal import indented, result_console

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

    from factsieve.auditing import Audit

_TITLES = {
    "overlap": "Repeats across files",
    "duplicates": "Repeats within a file",
    "conflicts": "Conflicting labels",
    "order": "The order of the rows predicts the label",
    "phrase": "Phrases predict the label",
}


def audit(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Labelled files: training first, then what you test on.")
    ],
    format_name: Annotated[
        Literal["text", "json"], typer.Option("--format", help="Text to read, or one JSON object.")
    ] = "text",
    text_column: options.TextColumn = None,
    title_column: options.TitleColumn = None,
    label_column: options.LabelColumn = None,
    fake_label: options.FakeLabel = None,
) -> None:
    """Find why a score may flatter: repeats, conflicting labels, and what gives the label away."""
    from factsieve import auditing
    from factsieve.reading import Columns

    found = auditing.audit(*files, columns=Columns(text_column, title_column, label_column, fake_label))
    if format_name == "json":
        print(found.model_dump_json())
        return
    console = result_console()
    for paragraph in _paragraphs(found, console):
        console.print(*paragraph, sep="\n")


def _paragraphs(found: Audit, console: Console) -> Iterator[list[Text]]:
    for file in found.files:
        yield indented(console, 0, f"{file.name}: {file.rows:,} rows, {file.fake:,} fake and {file.real:,} real")
    for kind, advice in {finding.kind: finding.advice for finding in found.findings}.items():
        yield []
        yield indented(console, 0, (_TITLES.get(kind, f"The {kind} predicts the label"), "bold"))
        for finding in (finding for finding in found.findings if finding.kind == kind):
            yield indented(console, 2, finding.summary)
            for example in finding.examples:
                yield indented(console, 4, (example, "dim"))
        yield indented(console, 2, ("What to do: ", "bold"), advice)
    for closing in found.skipped or ([] if found.findings else ["Nothing found that would flatter a score."]):
        yield []
        yield indented(console, 0, closing)
