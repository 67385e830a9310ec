"""LLM-GAN on Constraint, beside the same LLM with no strategy, with few-shot CoT, and with each stage off."""

from pathlib import Path

from common import parser, print_table, show_messages, split_file, trained_once, with_interval

from factsieve import evaluate

SYSTEMS = {
    "llm-gan": {"method": "llm-gan"},
    "no-strategy": {"method": "llm-gan", "rounds": 0, "reflections": 0},
    "contest-only": {"method": "llm-gan", "reflections": 0},
    "few-shot-cot": {"method": "llm", "prompt": "few-shot-cot"},
    "reflection-only": {"method": "llm-gan", "rounds": 0},
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="a folder for the models; with the LLM's cache, a second run resumes")
    arguments.add_argument("--llm", required=True)
    arguments.add_argument("--llm-url")
    arguments.add_argument("--items", type=int, default=200)
    arguments.add_argument("--sample", type=int, default=100, help="the setting llm_sample")
    arguments.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="further settings for training")
    given = arguments.parse_args()
    show_messages()
    train, val, test = (split_file(given.data, "constraint", split) for split in ("train", "val", "test"))
    llm, rows = {"llm": given.llm, "llm_url": given.llm_url, "llm_reasons": False}, []
    settings = {"llm_sample": given.sample} | dict(each.split("=", 1) for each in given.set)
    for name, options in SYSTEMS.items():
        model = trained_once(given.out / name, train, val=val, **settings | options, **llm)
        report = evaluate(test, model=model, limit=given.items, **llm)
        rows.append([name, *(with_interval(report, each) for each in ("macro_f1", "auc")), report.llm_calls_per_item])
        print(model.summary(), rows[-1], sep="\n", flush=True)
    print_table(["system", f"macro-F1 of {given.items}", "AUC", "calls an item"], rows)


if __name__ == "__main__":
    main()
