"""`factsieve check`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from factsieve.cli import options
from factsieve.errors import FactsieveError, InputError


def check(
    text: options.Text = None,
    file: options.File = None,
    url: Annotated[str | None, typer.Option("--url", metavar="U", help="A page or file on the web.")] = None,
    model: Annotated[Path | None, typer.Option("--model", metavar="DIR", help="A model made by train.")] = None,
    method: options.Method = None,
    cases: options.Cases = None,
    evidence: options.Evidence = None,
    web: options.Web = False,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    as_of: options.AsOf = None,
    max_error: options.MaxError = None,
    fake_rate: options.FakeRate = None,
    format_name: Annotated[
        Literal["text", "jsonl", "csv"] | None,
        typer.Option("--format", help="By default text, or what the name of --out suggests."),
    ] = None,
    out: options.Out = None,
    force: options.Force = False,
    resume: Annotated[bool, typer.Option("--resume", help="Continue an interrupted run into --out.")] = False,
    ray: options.Ray = None,
    text_column: options.TextColumn = None,
    title_column: options.TitleColumn = None,
    label_column: options.LabelColumn = None,
    fake_label: options.FakeLabel = None,
    assignments: options.Set = None,
) -> None:
    """Check a text, a link, a document, or every row of a table."""
    from functools import cache, partial
    from importlib.metadata import version

    from factsieve.checker import Checker
    from factsieve.cli.batch import in_process, print_verdicts, report_outcomes, save_verdicts
    from factsieve.cli.destination import check_destination
    from factsieve.cli.inputs import given_batch, items_of
    from factsieve.cli.resumable import ResumableFile, digest_of, refuse_to_discard_partial
    from factsieve.cli.verdict_formats import verdict_format
    from factsieve.net.addresses import is_link
    from factsieve.reading import Columns
    from factsieve.settings import PACE, home_folder
    from factsieve.storage import DATABASE_FILE

    settings = options.load_settings(assignments, llm=llm, llm_url=llm_url, max_error=max_error, fake_rate=fake_rate)
    columns = Columns(text_column, title_column, label_column, fake_label)
    cases, evidence = cases or [], evidence or []
    case_paths, evidence_paths = ([Path(p) for p in each if not is_link(p)] for each in (cases, evidence))
    if url and (file or not is_link(url)):
        raise InputError("--url takes one address that starts with http:// or https://, and no --file.")
    if resume and not (file and file.exists() and out):
        raise InputError("--resume needs --file and --out.")
    if out:
        check_destination(out, [file, model, *case_paths, *evidence_paths, home_folder() / DATABASE_FILE], force=force)
        if not (resume or force):
            refuse_to_discard_partial(out)
    batch = given_batch(text, url or file, columns, keep_columns=True)
    items = items_of(batch, text)
    own_columns = cache(batch.own_columns if batch else list)
    form = verdict_format(format_name, out, own_columns)
    checker = Checker(
        model=model,
        method=method,
        cases=cases,
        evidence=evidence,
        web=web,
        columns=columns,
        as_of=as_of,
        settings=settings,
    )
    if batch and checker.llm:
        checker.announce(batch.count())

    check_items = in_process(checker, form)
    if ray:
        from factsieve.cluster.batch import rows_on_ray

        name, own = form.name, own_columns() if form.name == "csv" else []
        check_items = partial(
            rows_on_ray, ray, checker, model, lambda: verdict_format(name, out, own.copy).encode, web=web, as_of=as_of
        )
    if out:
        recipe = {
            "input": digest_of([file] if file else []),
            "model": str(checker.model_id),
            "library": repr(
                (home_folder().resolve(), checker.library_revision, digest_of(case_paths), digest_of(evidence_paths))
            ),
            "options": repr(
                (form.name, method, web, as_of, columns, settings.model_dump(exclude_unset=True, exclude=PACE))
            ),
            "version of factsieve": version("factsieve"),
        }
        outcomes = save_verdicts(check_items, items, form.header, ResumableFile(out, recipe, resume=resume))
    else:
        outcomes = print_verdicts(check_items, items, form.header)
    if batch:
        report_outcomes(outcomes)
        if checker.llm and ray and outcomes["error"] == outcomes.total() > 0:  # the workers count their own calls
            raise FactsieveError("Every row failed. The rows' errors say why.")
        if checker.llm and checker.llm.usage.failed == checker.llm.usage.asked > 0:
            raise FactsieveError("Every call to the LLM failed. The rows' errors say why.")
    elif outcomes["error"]:
        raise FactsieveError("The text could not be checked.")
