"""Finding the fact-check that a tweet repeats: MAP@5 on CheckThat 2022, task 2A."""

import time

import numpy as np
from common import library_of, own_peak_gigabytes, parser_with_libraries, print_table, read_rows, share, split_file
from scipy.stats import bootstrap

from factsieve import Item, Settings
from factsieve.methods.facts import Router

TOP = 5


def average_precision(found: list[str], wanted: list[str]) -> float:
    hits = [rank for rank, name in enumerate(found, start=1) if name in wanted]
    return sum(number / rank for number, rank in enumerate(hits, start=1)) / len(wanted)


def main() -> None:
    given = parser_with_libraries(__doc__).parse_args()
    cases = split_file(given.data, "checkthat22", "factchecks")
    library = library_of(given.libraries / "checkthat22", cases, "case")
    tweets = read_rows(split_file(given.data, "checkthat22", "test"))
    started = time.perf_counter()
    found = library.search_many([tweet["text"] for tweet in tweets], top=TOP)
    rate = len(tweets) / (time.perf_counter() - started)
    scores = [
        average_precision([match.id for match in matches], tweet["match_ids"])
        for tweet, matches in zip(tweets, found, strict=True)
    ]
    low, high = bootstrap([scores], np.mean, rng=0).confidence_interval
    memory = own_peak_gigabytes()
    row = [len(tweets), f"{np.mean(scores):.3f} ({low:.3f}–{high:.3f})", f"{rate:.1f}", f"{memory:.2f}"]
    print_table(["tweets", "MAP@5", "searches/s", "peak GB"], [row])

    items = [Item(text=tweet["text"]) for tweet in (*tweets, *read_rows(split_file(given.data, "averitec", "test")))]
    router = Router(library, Settings())
    whole, skimmed = router.judge(items), router.judge(items, answered=range(len(items)))
    pairs = list(zip(whole, skimmed, strict=True))
    kept = [(a.verdict, a.reason, a.final) == (b.verdict, b.reason, b.final) for a, b in pairs if a.final and a.claims]
    led = [bool(b.citations) for _, b in pairs[: len(tweets)]]
    rows = [["Findings on the tweets and AVeriTeC's claims that stay", share(kept)], ["Tweets with leads", share(led)]]
    print_table(["if a model has a verdict on every item", "share"], rows)


if __name__ == "__main__":
    main()
