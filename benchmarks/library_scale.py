"""Search at 20,000 and at 200,000 entries, against exact search.

Embedding so many takes an hour on two cores. So past CheckThat's own fact-checks, an entry is a blend of two of them:
the first's opening words and the second's closing ones, with their vectors mixed in the same proportion.
"""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from common import library_of, own_peak_gigabytes, parser_with_libraries, print_table, read_rows, seconds, split_file

from factsieve import Item, Library
from factsieve.library import Entry, block
from factsieve.library.entry import Staged
from factsieve.library.segment import Segment, count_terms
from factsieve.library.snapshot import Query

STEP = 2000


def build(data: Path, libraries: Path, folder: Path, size: int) -> None:
    entries, segments = library_of(
        libraries / "checkthat22", split_file(data, "checkthat22", "factchecks"), "case"
    ).pack()
    real = max(segments, key=lambda each: len(each.keys))
    library, random = Library(folder), np.random.default_rng(0)
    (folder / "index").mkdir()
    for number, segment in enumerate(segments):
        segment.save(folder / "index" / f"real-{number}.safetensors")
    library.commit(Staged(entries, len(entries)))
    words = [entries[key].content.split() for key in real.keys.tolist()]
    for start in range(len(entries), size, STEP):
        count = min(STEP, size - start)
        (first, second), shares = random.integers(len(words), size=(2, count)), random.uniform(0.3, 0.7, count)
        texts = [
            " ".join(words[a][: round(share * len(words[a]))] + words[b][round(share * len(words[b])) :])
            for a, b, share in zip(first, second, shares, strict=True)
        ]
        made = [Entry.from_item(Item(text=text, url=f"blend:{start + at}"), "case") for at, text in enumerate(texts)]
        vectors = shares[:, None] * real.vectors[first] + (1 - shares[:, None]) * real.vectors[second]
        vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
        keys, spans = np.array([each.key for each in made]), np.array([(0, len(text)) for text in texts])
        segment = Segment(real.encoder, True, keys, spans, vectors, count_terms(texts, ["en"] * count))
        segment.save(folder / "index" / f"blend-{start}.safetensors")
        library.commit(Staged({each.key: each for each in made}, count))


def measure(folder: Path, texts: list[str], exact: bool) -> dict:
    if exact:
        block.APPROXIMATE_FROM = sys.maxsize
    library, found, times = Library(folder), [], []
    opening = seconds(lambda: library.nearest([Query("warm up")], [None], 5))
    for text in texts:
        started = time.perf_counter()
        ((passages,),) = library.nearest([Query(text)], [None], 5)
        times.append(time.perf_counter() - started)
        found.append({each.entry.key for each in passages})
    reranked = [seconds(lambda text=text: library.search(f"{text} !")) for text in texts[:20]]
    change = seconds(
        lambda: (library.add([Item(id="new", text="The pool has reopened.")], "case"), library.search("pool"))
    )
    library.remove("new")
    peak = own_peak_gigabytes()
    shown = [f"{1000 * statistics.median(each):.1f}" for each in (times, reranked)]
    return {"found": found, "row": [*shown, f"{change:.2f}", f"{opening:.1f}", f"{peak:.2f}"]}


def apart(work, *arguments):
    """In a new process, so that each peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def main() -> None:
    given, rows = parser_with_libraries(__doc__).parse_args(), []
    texts = [row["text"] for row in read_rows(split_file(given.data, "checkthat22", "test"))]
    for size in (20_000, 200_000):
        with tempfile.TemporaryDirectory() as scratch:
            apart(build, given.data, given.libraries, Path(scratch), size)
            ours = apart(measure, Path(scratch), texts, False)
            exact = apart(measure, Path(scratch), texts, True) if size >= block.APPROXIMATE_FROM else ours
        recall = statistics.mean(len(a & b) / len(b) for a, b in zip(ours["found"], exact["found"], strict=True))
        rows += [
            [f"{size:,}", f"{recall:.3f}", *ours["row"]],
            *([["the same, exact", "", *exact["row"]]] if exact is not ours else []),
        ]
    header = [
        "entries",
        "of exact search's top 5",
        "ms",
        "ms with the reranker",
        "s to add one and search",
        "s to open",
        "peak GB",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
