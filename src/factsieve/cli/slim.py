"""`factsieve slim extract` and `factsieve slim study`"""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

from factsieve.cli import options
from factsieve.errors import InputError
from factsieve.text.printable import printable

logger = logging.getLogger(__name__)

app = typer.Typer(help="Detect from a small part of each item.", no_args_is_help=True, rich_markup_mode=None)


@app.command(cls=options.SeveralValuesCommand)
def extract(
    text: options.Text = None,
    file: options.File = None,
    view: options.View = None,
    keep: options.Keep = None,
    form: Annotated[Literal["text", "jsonl"], typer.Option("--format")] = "text",
    text_column: options.TextColumn = None,
    title_column: options.TitleColumn = None,
    label_column: options.LabelColumn = None,
    fake_label: options.FakeLabel = None,
    assignments: options.Set = None,
) -> None:
    """Show what a view keeps of each item."""
    from factsieve.cli.destination import write_to_stdout
    from factsieve.cli.inputs import given_items
    from factsieve.cli.progress_bars import task_beside_results
    from factsieve.methods.slim.views import Extractor, View
    from factsieve.reading import Columns

    settings = options.load_settings(assignments, view=view, keep=keep)
    extractor = Extractor(View.from_settings(settings), settings.precision)
    items = given_items(text, file, Columns(text_column, title_column, label_column, fake_label))
    problems: dict[str, int] = {}
    kept_any = False

    def lines() -> Iterator[bytes]:
        nonlocal kept_any
        with task_beside_results("Extracting") as advance:
            for item in items:
                found = None if item.error else extractor.extract(item)
                kept = found.text if found else ""
                causes = list(found.problems.values()) if found else [item.error or ""]
                for cause in causes if found else ["A row could not be read."]:
                    problems[cause] = problems.get(cause, 0) + 1
                kept_any = kept_any or bool(kept) or not causes
                row = {"id": item.id, "text": kept} | ({"error": " ".join(causes)} if causes and not kept else {})
                shown = printable(" ".join(f"{f'{item.id}:' if item.id else ''} {kept}".split()))
                yield f"{json.dumps(row, ensure_ascii=False) if form == 'jsonl' else shown}\n".encode()
                advance(1)

    write_to_stdout(lines())
    if not kept_any:
        raise InputError(next(iter(problems)))
    for cause, count in problems.items():
        logger.warning("%s Items affected: %d.", cause, count)


@app.command(cls=options.SeveralValuesCommand)
def study(
    file: Annotated[Path, typer.Argument(metavar="TRAIN", help="A file of items labelled fake or real.")],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="For the table, plots and models. Resumes.")],
    val: Annotated[Path | None, typer.Option("--val", help="Labelled items to calibrate on.")] = None,
    test: Annotated[
        Path | None, typer.Option("--test", help="Labelled items to measure on, else a fifth of TRAIN.")
    ] = None,
    views: Annotated[str | None, typer.Option("--views", metavar="V,V", help="Views to compare with full.")] = None,
    shares: Annotated[
        str | None, typer.Option("--shares", metavar="K,K", help="Shares of words to keep, else 0.1, 0.2 and 0.3.")
    ] = None,
    seeds: Annotated[str, typer.Option("--seeds", metavar="N,N", help="Each trial runs once per seed.")] = "0",
    encoder: options.Encoder = None,
    text_column: options.TextColumn = None,
    title_column: options.TitleColumn = None,
    label_column: options.LabelColumn = None,
    fake_label: options.FakeLabel = None,
    assignments: options.Set = None,
) -> None:
    """Train and measure several views on your data, and recommend one."""
    from factsieve import study as studying
    from factsieve.reading import Columns

    try:
        kept = [float(share) for share in shares.split(",")] if shares else studying.SHARES
        seeded = [int(seed) for seed in seeds.split(",")]
    except ValueError:
        raise InputError("--shares and --seeds take numbers separated by commas, such as 0.1,0.2 and 0,1.") from None
    result = studying.study(
        file,
        out,
        val=val,
        test=test,
        views=views.split(",") if views else studying.VIEWS,
        shares=kept,
        seeds=seeded,
        columns=Columns(text_column, title_column, label_column, fake_label),
        settings=options.load_settings(assignments, encoder=encoder),
    )
    print(result.markdown(), flush=True)
    logger.info("The table, the plots and each trial's model are in %s.", out)
