"""`auto` on PolitiFact, plain and hardened, on the original articles and on SheepDog's restyled ones."""

import tempfile
from pathlib import Path

import numpy as np
from common import f1_with_interval, labelled_sample, leanings, parser, print_table, split_file

from factsieve import Checker, train

TESTS = {"originals": "test", "restyled A": "test_restyled_a", "restyled B": "test_restyled_b"}
SEEDS = (0, 1, 2)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--llm")
    arguments.add_argument("--llm-url")
    given = arguments.parse_args()
    tests = [labelled_sample(split_file(given.data, "politifact", split)) for split in TESTS.values()]
    source, rows = split_file(given.data, "politifact", "train"), []
    with tempfile.TemporaryDirectory() as folder:
        for harden, seed in [(False, 0), *((True, seed) for seed in SEEDS)]:
            options = {"harden": harden, "seed": seed, "llm": given.llm, "llm_url": given.llm_url, "force": True}
            model = train(source, Path(folder) / "model", **options)
            leans: list[np.ndarray] = [leanings(Checker(model, False).check_many(items), fake) for items, fake in tests]
            scores = (f1_with_interval(fake, each) for (_, fake), each in zip(tests, leans, strict=True))
            rows.append(
                [f"hardened, seed {seed}" if harden else "plain", f"{model.card.held_out.macro_f1:.3f}", *scores]
            )
    print_table(["auto", "cross-validation", *TESTS], rows)


if __name__ == "__main__":
    main()
