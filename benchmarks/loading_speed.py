"""Filling a library beside plain sentence-transformers, and reading ten times the rows."""

import csv
import itertools
import json
import tempfile
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
from common import parser, print_table, read_rows, seconds, split_file
from sentence_transformers import SentenceTransformer

from factsieve import Item, Library, Settings, read_items

SIZES = (5_000, 50_000)


def save(rows: list[dict], path: Path) -> Path:
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for cells in (rows[0].keys(), *(row.values() for row in rows)):
            sheet.append(list(cells))
        book.save(path)
    elif path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    else:
        path.write_text(json.dumps(rows) if path.suffix == ".json" else "\n".join(map(json.dumps, rows)))
    return path


def reading_row(ending: str, texts: list[str], folder: Path) -> list[str]:
    times = []
    for size in SIZES:
        pairs = zip(range(size), itertools.cycle(texts))
        path = save(
            [{"id": n, "text": f"{text} {n}", "label": "fake"} for n, text in pairs], folder / f"{size}{ending}"
        )
        times.append(min(seconds(lambda file=path: sum(1 for _ in read_items(file, labels=True))) for _ in range(3)))
    return [ending, *(f"{taken:.2f}" for taken in times), f"{times[1] / times[0]:.1f}×"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--cases", type=int, help="use only the first so many fact-checks")
    given = arguments.parse_args()
    rows = read_rows(split_file(given.data, "checkthat22", "factchecks"))[: given.cases]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        Library.temporary().add([Item(text="Load the model first.")], "case")
        library, file = Library(folder / "library"), save(rows, folder / "cases.jsonl")
        ours = seconds(lambda: library.add(file, "case"))
        one_more = seconds(lambda: Library(folder / "library").add([Item(text="One more claim.")], "case"))
        peer = SentenceTransformer(Settings().search_encoder, device="cpu")
        theirs = seconds(lambda: peer.encode([f"{row['title']} {row['text']}" for row in rows]))
        header = ["fact-checks", "our seconds", "sentence-transformers", "ratio", "one more"]
        print_table(header, [[len(rows), f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.2f}×", f"{one_more:.2f}"]])
        texts = [" ".join(row["text"].split()) for row in rows if row["text"].isprintable()]
        timed = [reading_row(ending, texts, folder) for ending in (".csv", ".jsonl", ".json", ".xlsx", ".parquet")]
        print_table(["format", *(f"seconds for {size:,}" for size in SIZES), "growth"], timed)


if __name__ == "__main__":
    main()
