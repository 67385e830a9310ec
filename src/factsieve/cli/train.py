"""`factsieve train`"""

import logging
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from factsieve.cli import options
from factsieve.text.printable import printable

logger = logging.getLogger(__name__)


def train(
    file: Annotated[Path, typer.Argument(metavar="TRAIN", help="A file of items labelled fake or real.")],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The model's folder.")],
    val: Annotated[
        Path | None,
        typer.Option("--val", help="Labelled items to calibrate on, else some of TRAIN are held out."),
    ] = None,
    method: options.Method = None,
    cases: options.Cases = None,
    evidence: options.Evidence = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    real_news: Annotated[
        Path | None, typer.Option("--real-news", metavar="FILE", help="Items for llm-gan to forge from.")
    ] = None,
    harden: Annotated[bool, typer.Option("--harden", help="Also learn from restyled copies and forgeries.")] = False,
    split_by: Annotated[
        Literal["publisher", "date"] | None,
        typer.Option("--split-by", help="Calibrate on other publishers, or on later items, than were learned from."),
    ] = None,
    time_budget: Annotated[
        float | None, typer.Option("--time-budget", metavar="MINUTES", help="For auto, where it is 30, and for slim.")
    ] = None,
    max_error: options.MaxError = None,
    fake_rate: options.FakeRate = None,
    seed: options.Seed = None,
    view: options.View = None,
    keep: options.Keep = None,
    encoder: options.Encoder = None,
    force: options.Force = False,
    text_column: options.TextColumn = None,
    title_column: options.TitleColumn = None,
    label_column: options.LabelColumn = None,
    fake_label: options.FakeLabel = None,
    assignments: options.Set = None,
) -> None:
    """Train a model on your own labelled items."""
    from factsieve import training
    from factsieve.reading import Columns

    model = training.train(
        file,
        out,
        val=val,
        real_news=real_news,
        method=method or "auto",
        columns=Columns(text_column, title_column, label_column, fake_label),
        cases=cases or [],
        evidence=evidence or [],
        force=force,
        settings=options.load_settings(
            assignments,
            llm=llm,
            llm_url=llm_url,
            max_error=max_error,
            fake_rate=fake_rate,
            seed=seed,
            split_by=split_by,
            time_budget=time_budget,
            view=view,
            keep=keep,
            encoder=encoder,
            harden=harden or None,
        ),
    )
    print(printable(model.summary()), flush=True)
    sources = " with the same sources" if cases or evidence else ""
    flags = ["--model", str(out), *(["--llm", llm] if llm else []), *(["--llm-url", llm_url] if llm_url else [])]
    logger.info('Saved. Try it%s: factsieve check %s "TEXT"', sources, shlex.join(flags))
