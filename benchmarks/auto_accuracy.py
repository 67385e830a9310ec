"""`auto` on each set, with and without repeats of training rows; on other sets; and on new publishers."""

import time
from pathlib import Path

import numpy as np
from common import (
    f1_with_interval,
    leanings,
    parser,
    print_table,
    share,
    show_messages,
    split_file,
    trained_once,
    with_interval,
)
from sklearn.model_selection import StratifiedGroupKFold

from factsieve import Checker, evaluate
from factsieve.evaluation.duplicates import duplicate_groups
from factsieve.reading import load_labelled

SETS = ["weibo21", "recovery", "constraint", "liar", "fakenews_es", "politifact"]
FURTHER = ["liar", "averitec", "politifact", "fakenews_es", "weibo21"]
OTHERS = {"constraint": ["recovery", *FURTHER], "recovery": ["constraint", *FURTHER], "weibo21": ["chef"]}
METRICS = ("macro_f1", "accuracy", "coverage", "error_rate")


def own_set(data: Path, name: str, folder: Path, settings: dict) -> list[str]:
    train, val, test = (split_file(data, name, split) for split in ("train", "val", "test"))
    started = time.perf_counter()
    model = trained_once(folder, train, val=val if val.exists() else None, **settings)
    minutes, report = (time.perf_counter() - started) / 60, evaluate(test, model=model)
    seen, items = load_labelled(train), load_labelled(test)
    groups = duplicate_groups([item.content for item in (*seen, *items)])
    new = [
        item
        for item, repeats in zip(items, np.isin(groups[len(seen) :], groups[: len(seen)]), strict=True)
        if not repeats
    ]
    fresh = evaluate(new, model=model)
    figures = [with_interval(report, metric) for metric in METRICS]
    return [
        name,
        *figures,
        f"{fresh.macro_f1:.3f} / {fresh.accuracy:.3f}, {fresh.n:,} rows",
        model.card.scorer,
        f"{minutes:.1f}",
    ]


def other_sets(data: Path, name: str, folder: Path) -> list[list[str]]:
    rows = []
    for other in OTHERS[name]:
        report = evaluate(split_file(data, other, "test"), model=folder)
        wrong = round(report.n * report.coverage * (report.error_rate or 0))
        rows.append([name, other, f"{report.coverage:.3f}", share([row < wrong for row in range(report.n)])])
    return rows


def new_publishers(data: Path, out: Path, settings: dict) -> str:
    items = [item for split in ("train", "val", "test") for item in load_labelled(split_file(data, "recovery", split))]
    is_fake, leans = np.array([item.label == "fake" for item in items]), np.zeros(len(items), bool)
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0).split(
        items, is_fake, [str(each.publisher) for each in items]
    )
    for number, (learn, unseen) in enumerate(folds):
        model = trained_once(out / f"publishers-{number}", [items[row] for row in learn], **settings)
        leans[unseen] = leanings(Checker(model, False).check_many([items[row] for row in unseen]), is_fake[unseen])
    return f1_with_interval(is_fake, leans)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="a folder for the models, which a second run reuses")
    arguments.add_argument("--sets", nargs="*", default=SETS)
    arguments.add_argument("--publishers", action="store_true", help="also five folds of ReCOVery by publisher")
    arguments.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="further settings for training")
    given = arguments.parse_args()
    show_messages()
    settings = dict(each.split("=", 1) for each in given.set)
    rows = [own_set(given.data, name, given.out / name, settings) for name in given.sets]
    print_table(["set", *METRICS, "macro-F1 / accuracy without near-repeats", "scorer", "minutes to train"], rows)
    sources = [name for name in OTHERS if name in given.sets]
    rows = [row for name in sources for row in other_sets(given.data, name, given.out / name)]
    print_table(["trained on", "run on", "answered", "wrong, of all items"], rows)
    if given.publishers:
        print("ReCOVery with no publisher shared, macro-F1:", new_publishers(given.data, given.out, settings))


if __name__ == "__main__":
    main()
