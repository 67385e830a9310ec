"""RGPA with an LLM as its judge on AVeriTeC, beside the direct prompts and the paper's ablations.

Every system is calibrated on training claims. The ablations reuse one calibration, so compare their AUC too.
"""

from pathlib import Path

from common import (
    f1_with_interval,
    labelled_sample,
    leanings,
    library_of,
    parser_with_libraries,
    print_table,
    show_messages,
    split_file,
    trained_once,
)
from sklearn.metrics import roc_auc_score

from factsieve import Checker, Library, Settings, Verdict
from factsieve.evaluation.breakdown import Breakdown
from factsieve.evaluation.splitting import plan_splits
from factsieve.reading import load_labelled

PROMPTS = ["zero-shot", "few-shot-cot", "cases", "evidence", "evidence-pattern", "supericl"]
PAPER = {"integrated": "llm", "case_threshold": 0.75, "evidence_threshold": 0.9}
ABLATIONS = {
    "expert alone": {"integrated": "expert", "case_threshold": 1, "evidence_threshold": 1},
    "as published": PAPER,
    "no cases": PAPER | {"top_cases": 0},
    "no evidence": PAPER | {"top_evidence": 0},
    "no expert": PAPER | {"use_expert": False},
    "no case router": PAPER | {"case_router": "confidence"},
    "no evidence router": PAPER | {"evidence_router": "confidence"},
    "no pattern scores": PAPER | {"pattern_scores": False},
    "no key evidence": PAPER | {"key_evidence": False},
    "no integrated reasoning": PAPER | {"integrated": "expert"},
}


def chance(result: Verdict) -> float:
    return next((step.score for step in reversed(result.route) if step.stage != "guard"), 0.5)


def main() -> None:
    arguments = parser_with_libraries(__doc__)
    arguments.add_argument("out", type=Path, help="a folder for the models; with the LLM's cache, a second run resumes")
    arguments.add_argument("--llm", required=True)
    arguments.add_argument("--llm-url")
    arguments.add_argument("--items", type=int, default=150)
    arguments.add_argument("--sample", type=int, default=150, help="the setting llm_sample")
    arguments.add_argument("--only", nargs="+", choices=["rgpa", *PROMPTS, *ABLATIONS], metavar="SYSTEM")
    arguments.add_argument("--cases", type=int, default=Settings().top_cases, help="the setting top_cases")
    given = arguments.parse_args()
    show_messages()
    train, test, evidence = (split_file(given.data, "averitec", split) for split in ("train", "test", "evidence"))
    library = library_of(given.libraries / "averitec", evidence, "evidence")
    items, is_fake = labelled_sample(test, given.items)
    llm = {"llm": given.llm, "llm_url": given.llm_url, "llm_reasons": False, "max_llm_calls": 100_000}
    llm["top_cases"] = given.cases
    examples = [item for item in load_labelled(train) if item.label]
    learn, val = plan_splits(examples, [], 0)[1]

    def checker(name: str) -> Checker:
        searched, options = library, {"llm_sample": given.sample, **llm}
        if name == "cases":
            searched = Library.temporary()
            searched.add(learn, "case")
        if name in PROMPTS:
            model = trained_once(
                given.out / name, learn, val=val, method="llm", prompt=name, library=searched, **options
            )
        else:
            model = trained_once(
                given.out / "rgpa",
                examples,
                method="rgpa",
                descriptions="fixed",
                routed_sample=300,
                library=library,
                **options,
            )
        return Checker(model, searched, as_of="item", **llm | ABLATIONS.get(name, {}))

    rows = []
    for name in given.only or ["rgpa", *PROMPTS, *ABLATIONS]:
        system, breakdown = checker(name), Breakdown()
        results = system.check_many(items)
        for result, fake in zip(results, is_fake, strict=True):
            breakdown.add(result, "fake" if fake else "real")
        routes = ", ".join(
            f"{stage} {each.share:.0%} ({each.accuracy:.0%} right)" for stage, each in breakdown.routes.items()
        )
        auc, calls = roc_auc_score(is_fake, [*map(chance, results)]), system.llm.usage.asked / len(items)
        rows.append([name, f1_with_interval(is_fake, leanings(results, is_fake)), f"{auc:.3f}", f"{calls:.2f}", routes])
        print(*rows[-1], sep=" | ", flush=True)
    print_table(["system", f"macro-F1 of {len(items)}", "AUC", "calls an item", "routes"], rows)


if __name__ == "__main__":
    main()
