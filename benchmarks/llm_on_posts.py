"""An LLM on Constraint: how often `auto` calls it, and an expert trained on its descriptions and pseudo-labels."""

from pathlib import Path

from common import parser, print_table, show_messages, split_file, trained_once, with_interval

from factsieve import evaluate
from factsieve.reading import load_labelled


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("run", choices=["auto", "patterns"])
    arguments.add_argument("out", type=Path, help="the model's folder")
    arguments.add_argument("--llm", required=True)
    arguments.add_argument("--llm-url")
    arguments.add_argument("--items", type=int, default=300, help="test items for auto, training items for patterns")
    given = arguments.parse_args()
    show_messages()
    train, val, test = (split_file(given.data, "constraint", split) for split in ("train", "val", "test"))
    llm = {"llm": given.llm, "llm_url": given.llm_url, "llm_reasons": False}
    if given.run == "patterns":
        alone = {"integrated": "expert", "case_threshold": 1}
        print(trained_once(given.out, load_labelled(train)[: given.items], method="rgpa", **alone, **llm).summary())
        return
    model = trained_once(given.out, train, val=val, second_stage=False, llm_sample=100, **llm)
    print(model.summary())
    reports = {
        name: evaluate(test, model=model, limit=given.items, **each) for name, each in (("none", {}), (given.llm, llm))
    }
    rows = [
        [name, f"{report.llm_calls_per_item:.3f}", *(with_interval(report, each) for each in ("macro_f1", "coverage"))]
        for name, report in reports.items()
    ]
    print_table(["LLM", "calls an item", "macro-F1", "answered"], rows)


if __name__ == "__main__":
    main()
