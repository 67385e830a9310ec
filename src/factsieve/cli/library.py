"""`factsieve library`"""

import logging
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from factsieve.cli import options
from factsieve.cli.destination import check_destination, write_to_stdout
from factsieve.errors import InputError
from factsieve.storage.atomic import staged_file

if TYPE_CHECKING:
    from factsieve.library import Library
    from factsieve.types import Kind

logger = logging.getLogger(__name__)

app = typer.Typer(help="Keep past fact-checks (cases) and documents (evidence).", no_args_is_help=True)

KindName = Literal["cases", "evidence"]
KINDS: dict[str | None, Kind] = {"cases": "case", "evidence": "evidence"}
OnlyKind = Annotated[KindName | None, typer.Option("--as", help="Only entries of this kind.")]
Format = Annotated[Literal["text", "jsonl"], typer.Option("--format", help="For a person or for a program.")]


def _home_library(assignments: list[str] | None) -> Library:
    from factsieve.library import Library

    return Library(settings=options.load_settings(assignments))


def _report_size(library: Library) -> None:
    counts = library.counts()
    logger.info(f"In the library: cases {counts.get('case', 0):,}, evidence {counts.get('evidence', 0):,}.")


@app.command()
def add(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Files, folders, links, or - for standard input.")],
    kind: Annotated[KindName, typer.Option("--as", help="Claims that a person rated, or documents.")],
    private: Annotated[bool, typer.Option("--private", help="Never send these to a remote LLM.")] = False,
    text_column: options.TextColumn = None,
    title_column: options.TitleColumn = None,
    label_column: options.LabelColumn = None,
    fake_label: options.FakeLabel = None,
    assignments: options.Set = None,
) -> None:
    """Add cases or evidence: all of the files, or on any failure none."""
    from factsieve.reading import Columns

    library = _home_library(assignments)
    columns = Columns(text_column, title_column, label_column, fake_label)
    result = library.add(paths, KINDS[kind], columns, private=private)
    print(f"Added {result.added:,} as {kind}; {result.duplicates:,} already there.", flush=True)
    _report_size(library)


@app.command("list")
def list_entries(kind: OnlyKind = None, format_name: Format = "text") -> None:
    """List the entries."""
    from factsieve.cli.library_formats import entries_as_text
    from factsieve.presenting.entries import entries_as_jsonl

    library = _home_library(None)
    encode = entries_as_text if format_name == "text" else entries_as_jsonl
    write_to_stdout(encode(library.entries(KINDS.get(kind))))
    _report_size(library)


@app.command()
def remove(
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="Ids as `library list` shows them.")],
    kind: OnlyKind = None,
) -> None:
    """Remove entries."""
    library = _home_library(None)
    print(f"Removed {library.remove(ids, KINDS.get(kind)):,}.", flush=True)
    _report_size(library)


@app.command()
def export(
    kind: OnlyKind = None,
    format_name: Annotated[
        Literal["jsonl", "claimreview"], typer.Option("--format", help="Everything, or the rated cases as JSON-LD.")
    ] = "jsonl",
    out: options.Out = None,
    force: options.Force = False,
) -> None:
    """Write the entries in a form that `library add` reads back."""
    from factsieve.presenting.entries import entries_as_claim_reviews, entries_as_jsonl

    library = _home_library(None)
    encode = entries_as_jsonl if format_name == "jsonl" else entries_as_claim_reviews
    lines = encode(library.entries(KINDS.get(kind)))
    if out is None:
        write_to_stdout(lines)
        return
    endings = (".jsonl", ".ndjson") if format_name == "jsonl" else (".json", ".jsonld")
    if out.suffix.lower() not in endings:
        raise InputError(f"Give --out a name that ends in {' or '.join(endings)}.")
    check_destination(out, [], force=force)
    with staged_file(out) as staged, staged.open("wb") as stream:
        stream.writelines(lines)


@app.command()
def search(
    text: options.Text = None,
    file: options.File = None,
    top: Annotated[int, typer.Option("--top", min=1, help="Matches for each query.")] = 5,
    kind: OnlyKind = None,
    as_of: options.AsOf = None,
    format_name: Format = "text",
    text_column: options.TextColumn = None,
    title_column: options.TitleColumn = None,
    label_column: options.LabelColumn = None,
    fake_label: options.FakeLabel = None,
    assignments: options.Set = None,
) -> None:
    """Find the entries nearest to a text, or to every row of a file."""
    from factsieve.cli.inputs import given_items
    from factsieve.cli.library_formats import matches_as_jsonl, matches_as_text
    from factsieve.cli.searching import search_results
    from factsieve.reading import Columns

    queries = given_items(text, file, Columns(text_column, title_column, label_column, fake_label))
    library = _home_library(assignments)
    if not any(library.counts().values()):
        raise InputError("The library is empty. Fill it with: factsieve library add FILE --as cases")
    encode = matches_as_text if format_name == "text" else matches_as_jsonl
    write_to_stdout(encode(search_results(library, queries, top=top, kind=KINDS.get(kind), as_of=as_of)))


@app.command()
def reindex(assignments: options.Set = None) -> None:
    """Build the search index again from the stored entries."""
    library = _home_library(assignments)
    library.reindex()
    print("Rebuilt the index.", flush=True)
    _report_size(library)
