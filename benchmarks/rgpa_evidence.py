"""RGPA with no LLM as its evidence is removed or shuffled, beside the screen and, if named, a prompted LLM."""

from pathlib import Path

import numpy as np
from common import (
    f1_with_interval,
    labelled_sample,
    leanings,
    library_of,
    macro_f1,
    parser_with_libraries,
    print_table,
    show_messages,
    split_file,
    trained_once,
)
from matplotlib.figure import Figure

from factsieve import Checker, Item, Library, Settings
from factsieve.evaluation.breakdown import Breakdown
from factsieve.library.degraded import Degraded

SHARES = np.linspace(0, 1, 5)
SPOILED = {"removed": (1, 0), "shuffled": (0, 1)}


def conditions(library: Library, items: list[Item]) -> dict[str, Library]:
    others = [item.content for item in items]
    return {"whole": library} | {name: Degraded(library, Settings(), *each, others) for name, each in SPOILED.items()}


def draw(systems: dict[str, dict[str, np.ndarray]], is_fake: np.ndarray, title: str, file: Path) -> None:
    """Evidence is spoiled item by item, so each point is the mean over random mixes of the two ends."""
    figure, draws = Figure((6.4, 3.6), layout="constrained"), np.random.default_rng(0).random((200, len(is_fake)))
    axes = figure.add_subplot(title=title, xlabel="Share of items whose evidence is spoiled", ylabel="Macro-F1")
    for number, (name, leans) in enumerate(systems.items()):
        if "removed" not in leans:
            axes.axhline(macro_f1(is_fake, leans["whole"]), color="grey", linestyle=":", label=name)
            continue
        for how, line in zip(SPOILED, ("-o", "--s"), strict=True):
            curve = [macro_f1(is_fake, np.where(draws < share, leans[how], leans["whole"])).mean() for share in SHARES]
            axes.plot(SHARES, curve, line, color=f"C{number}", label=f"{name}, {how}")
    axes.legend(fontsize="small")
    figure.savefig(file, dpi=110)


def main() -> None:
    arguments = parser_with_libraries(__doc__)
    arguments.add_argument("name", choices=["chef", "averitec"])
    arguments.add_argument("out", type=Path, help="a folder for the models and the plot")
    arguments.add_argument("--routed", type=int, default=Settings().routed_sample, help="the setting routed_sample")
    arguments.add_argument("--items", type=int, help="a random subset of the test split")
    arguments.add_argument("--auto", action="store_true", help="also the default method")
    arguments.add_argument("--llm")
    arguments.add_argument("--llm-url")
    given = arguments.parse_args()
    show_messages()
    train, val, test, evidence = (split_file(given.data, given.name, s) for s in ("train", "val", "test", "evidence"))
    library = library_of(given.libraries / given.name, evidence, "evidence")
    items, is_fake = labelled_sample(test, given.items)
    val, out = val if val.exists() else None, given.out / given.name
    screen = trained_once(out / "screen", train, val=val, method="screen")
    rgpa = trained_once(out / "rgpa", train, val=val, method="rgpa", library=library, routed_sample=given.routed)
    print(rgpa.summary())

    checkers = {"expert alone": {"model": rgpa, "case_threshold": 1, "evidence_threshold": 1}, "rgpa": {"model": rgpa}}
    if given.auto:
        checkers["auto"] = {
            "model": trained_once(out / "auto", train, val=val, library=library, routed_sample=given.routed)
        }
    if given.llm:
        llm = {"llm": given.llm, "llm_url": given.llm_url, "llm_reasons": False}
        options = {"method": "llm", "library": library, "prompt": "evidence", "llm_sample": 60, **llm}
        checkers["prompted LLM"] = {"model": trained_once(out / "llm", train, val=val, **options), **llm}
    systems = {"screen": {"whole": leanings(Checker(screen).check_many(items), is_fake)}}
    breakdown = Breakdown()
    for name, options in checkers.items():
        for condition, searched in conditions(library, items).items():
            results = Checker(library=searched, as_of="item", **options).check_many(items)
            systems.setdefault(name, {})[condition] = leanings(results, is_fake)
            for result, fake in zip(results, is_fake, strict=True):
                if (name, condition) == ("rgpa", "whole"):
                    breakdown.add(result, "fake" if fake else "real")

    wording, full = systems["screen"]["whole"], systems["rgpa"]["whole"]
    rows = [
        [name, condition, *(f1_with_interval(is_fake, *pair) for pair in ([leans], [leans, wording], [full, leans]))]
        for name, by_condition in systems.items()
        for condition, leans in by_condition.items()
    ]
    print_table(["system", "evidence", f"macro-F1 of {len(items)}", "minus screen", "rgpa minus this"], rows)
    print(breakdown.routes, breakdown.patterns, sep="\n")
    drawn = {name: leans for name, leans in systems.items() if name not in ("expert alone", "auto")}
    draw(drawn, is_fake, f"{given.name}, {len(items)} claims", given.out / f"evidence-{given.name}-{len(items)}.png")


if __name__ == "__main__":
    main()
