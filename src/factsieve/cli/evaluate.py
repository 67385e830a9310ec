"""`factsieve evaluate`"""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from factsieve.cli import options

logger = logging.getLogger(__name__)


def evaluate(
    file: Annotated[Path, typer.Argument(metavar="TEST", help="A file of labelled items.")],
    models: Annotated[
        list[Path] | None, typer.Option("--model", metavar="DIR", help="A model; repeat the flag to compare.")
    ] = None,
    method: options.Method = None,
    cases: options.Cases = None,
    evidence: options.Evidence = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    limit: Annotated[int | None, typer.Option("--limit", min=1, help="Use a random subset of this size.")] = None,
    remove_evidence: Annotated[
        float, typer.Option("--remove-evidence", metavar="SHARE", help="Find no evidence for this share of items.")
    ] = 0.0,
    replace_evidence: Annotated[
        float, typer.Option("--replace-evidence", metavar="SHARE", help="Give this share another item's evidence.")
    ] = 0.0,
    stress: Annotated[
        bool, typer.Option("--stress", help="Also try restyled items, and a changed name, number or negation.")
    ] = False,
    explanations: Annotated[bool, typer.Option("--explanations", help="Also measure quotes and highlights.")] = False,
    judge: Annotated[
        str | None, typer.Option("--judge", metavar="NAME", help="Also have this LLM score the explanations.")
    ] = None,
    max_error: options.MaxError = None,
    fake_rate: options.FakeRate = None,
    seed: options.Seed = None,
    format_name: Annotated[
        Literal["text", "json"], typer.Option("--format", help="A table, or a JSON line for each model.")
    ] = "text",
    folder: Annotated[
        Path | None, typer.Option("--report", metavar="DIR", help="Also write a page with charts, DIR/index.html.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the page that is already in --report.")] = False,
    text_column: options.TextColumn = None,
    title_column: options.TitleColumn = None,
    label_column: options.LabelColumn = None,
    fake_label: options.FakeLabel = None,
    assignments: options.Set = None,
) -> None:
    """Measure models, cases, evidence or an LLM on labelled items. The home folder is ignored."""
    from factsieve import evaluating
    from factsieve.cli.report_table import report_table
    from factsieve.cli.terminal import result_console
    from factsieve.reading import Columns
    from factsieve.reporting import check_report_folder, write_report

    settings = options.load_settings(
        assignments,
        use_home=False,
        llm=llm,
        llm_url=llm_url,
        judge=judge,
        max_error=max_error,
        fake_rate=fake_rate,
        seed=seed,
    )
    if folder:
        inputs: list[str | Path] = [file, *(models or ()), *(cases or ()), *(evidence or ())]
        check_report_folder(folder, map(Path, inputs), force=force)
    candidates: Sequence[Path | None] = models or (None,)
    reports = []
    for model in candidates:
        report = evaluating.evaluate(
            file,
            model=model,
            method=method,
            cases=cases or [],
            evidence=evidence or [],
            columns=Columns(text_column, title_column, label_column, fake_label),
            limit=limit,
            stress=stress,
            explanations=explanations,
            remove_evidence=remove_evidence,
            replace_evidence=replace_evidence,
            details=folder is not None,
            settings=settings,
        )
        reports.append(report)
        if format_name == "json":
            print(report.model_dump_json(), flush=True)
    if format_name == "text":
        result_console().print(report_table(reports), soft_wrap=False)
    if folder:
        logger.info("Wrote %s", write_report(reports, folder, force=force))
