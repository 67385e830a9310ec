"""Keyword extraction beside KeyBERT (pip install keybert), its memory, and the models of a finished study."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import parser, peak_megabytes, print_table, seconds, split_file
from keybert import KeyBERT
from keybert.backend import BaseEmbedder

from factsieve import Checker, Item, Settings, read_items
from factsieve.methods.slim.keywords import Keywords
from factsieve.methods.slim.views import Extractor, View
from factsieve.model import Model
from factsieve.text.words import split_words

SETTINGS = Settings(view="keywords")
BATCH, ONE_BY_ONE = 60, 5


class OurVectors(BaseEmbedder):
    def embed(self, documents: list[str], verbose: bool = False) -> np.ndarray:
        return Keywords(SETTINGS.search_encoder, "static", "auto").word_vectors([str(text) for text in documents])


def quota(item: Item) -> int:
    return int(SETTINGS.keep * len(list(split_words(item.text))))


def ours(items: list[Item]) -> float:
    """Seconds an article, starting with no word vector cached."""
    extractor = Extractor(View.from_settings(SETTINGS))
    return seconds(lambda: [extractor.extract(item) for item in items]) / len(items)


def keybert(model: object, batches: list[list[Item]]) -> float:
    peer = KeyBERT(model)
    peer.extract_keywords("Warm up the model first.")
    counts = [round(np.mean([quota(item) for item in batch])) for batch in batches]
    texts = [[item.text for item in batch] for batch in batches]
    taken = seconds(
        lambda: [
            peer.extract_keywords(batch, use_mmr=True, diversity=0.5, top_n=count)
            for batch, count in zip(texts, counts, strict=True)
        ]
    )
    return taken / sum(map(len, batches))


def keyword_rows(articles: list[Item]) -> list[list[str]]:
    ours(articles[-1:])
    few, batch = articles[:ONE_BY_ONE], articles[ONE_BY_ONE : ONE_BY_ONE + BATCH]
    pairs = {
        "all-mpnet-base-v2, an article at a time": (ours(few), keybert("all-mpnet-base-v2", [[one] for one in few])),
        "our word vectors, whole batch": (ours(batch), keybert(OurVectors(), [batch])),
        "our encoder's full output, whole batch": (ours(batch), keybert(SETTINGS.search_encoder, [batch])),
    }
    return [[name, f"{us * 1e3:.1f}", f"{them * 1e3:.0f}", f"{them / us:.0f}×"] for name, (us, them) in pairs.items()]


def long_article_memory(articles: list[Item]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "long.jsonl"
        file.write_text(json.dumps({"text": " ".join(" ".join(item.text for item in articles).split()[:50_000])}))
        return peak_megabytes([sys.executable, "-m", "factsieve", "slim", "extract", "--view=keywords", "--file", file])


def model_row(folder: Path, articles: list[Item]) -> list[str]:
    checker = Checker(folder, library=False)
    checker.check("Load the model first.")
    taken = seconds(lambda: checker.check_many(articles))
    quantised, full = (Model.load(folder, kind).scorer.score(articles).log_odds for kind in ("int8", "full"))
    same = np.sum((quantised > 0) == (full > 0))
    return [folder.name, f"{len(articles) / taken:.1f}", f"{np.abs(quantised - full).mean():.3f}", f"{same}"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("study", type=Path, help="the folder that `slim_accuracy.py DATA seeds` wrote")
    given = arguments.parse_args()
    articles = list(read_items(split_file(given.data, "recovery", "test")))
    rows = [model_row(folder, articles) for folder in sorted((given.study / "models").glob("[!.]*-seed0-*"))]
    print_table(["model", "articles/s", "mean log-odds gap to fp32", f"same side, of {len(articles)}"], rows)
    print_table(["KeyBERT with", "our ms an article", "KeyBERT's", "ratio"], keyword_rows(articles))
    print(f"Peak memory on a 50,000-word article: {long_article_memory(articles):.0f} MB")


if __name__ == "__main__":
    main()
