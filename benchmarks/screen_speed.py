"""The screen, with guard and explanations, beside scikit-learn; then its peak memory on a long stream."""

import itertools
import json
import sys
import tempfile
import time
from pathlib import Path

from common import parser, peak_megabytes, print_table, seconds, split_file, train_screen
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union

from factsieve.checker import Checker
from factsieve.methods.screen.ngrams import LONGEST_CHARACTERS, LONGEST_WORDS
from factsieve.reading import load_labelled
from factsieve.types import Item

SETS = {"constraint": "posts", "weibo21": "Chinese posts", "recovery": "articles"}
ROUNDS = 5


def fit_peer(examples: list[Item], unspaced: bool) -> Pipeline:
    """The screen's character and word n-grams. The peer is spared its other features."""
    vectorizers = [TfidfVectorizer(analyzer="char", ngram_range=(1, LONGEST_CHARACTERS // (1 + unspaced)), min_df=2)]
    if not unspaced:
        vectorizers.append(TfidfVectorizer(ngram_range=(1, LONGEST_WORDS), min_df=2))
    peer = make_pipeline(make_union(*vectorizers), LogisticRegression(max_iter=1000))
    return peer.fit([item.content for item in examples], [item.label for item in examples])


def compare(data: Path, name: str, model: Path) -> list[str]:
    examples, items = (load_labelled(split_file(data, name, split)) for split in ("train", "test"))
    texts = [item.content for item in items]
    peer, checker = fit_peer(examples, unspaced=name == "weibo21"), Checker(model=model, library=False)
    checker.check_many(examples[:2])
    # In turns, so that both meet the same load on the machine.
    rounds = [
        (seconds(lambda: checker.check_many(items)), seconds(lambda: peer.predict_proba(texts))) for _ in range(ROUNDS)
    ]
    ours, theirs = (sorted(times)[ROUNDS // 2] for times in zip(*rounds, strict=True))
    rates = (f"{len(items) / taken:,.0f}" for taken in (ours, theirs))
    return [f"{name} ({SETS[name]})", *rates, f"{theirs / ours:.1f}×"]


def stream(data: Path, model: Path, count: int, folder: Path) -> list[str]:
    posts = itertools.cycle(load_labelled(split_file(data, "constraint", "test")))
    source, results = folder / "rows.jsonl", folder / "results.jsonl"
    with source.open("w", encoding="utf-8") as file:
        for number, post in zip(range(count), posts, strict=False):
            file.write(json.dumps({"id": number, "text": f"{post.text} {number}"}) + "\n")

    command = [Path(sys.executable).with_name("factsieve"), "check", "--model", model, "--file", source]
    started = time.perf_counter()
    megabytes = peak_megabytes([*command, "--format", "jsonl", "--out", results])
    taken = time.perf_counter() - started
    with results.open("rb") as file:
        written = sum(1 for _ in file)
    return [f"{count:,}", f"{written:,}", f"{count / taken:,.0f}", f"{megabytes:,.0f} MB"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--rows", type=int, default=1_000_000, help="length of the stream; 0 skips it")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name in SETS:
            train_screen(arguments.data, name, folder / name)
        speeds = [compare(arguments.data, name, folder / name) for name in SETS]
        print_table(["set", "factsieve, items/s", "scikit-learn, items/s", "ratio"], speeds)
        if arguments.rows:
            streamed = stream(arguments.data, folder / "constraint", arguments.rows, folder)
            print_table(["rows in", "rows out", "rows/s", "peak memory"], [streamed])


if __name__ == "__main__":
    main()
