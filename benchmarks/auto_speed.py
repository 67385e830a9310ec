"""`auto` with no LLM, beside BERT-base in fp32 transformers. It uses the models of auto_accuracy.py."""

from pathlib import Path

from common import library_of, own_peak_gigabytes, parser_with_libraries, print_table, seconds, split_file

from factsieve import Checker
from factsieve.reading import load_labelled

BATCH = 8


def bert_rate(texts: list[str], tokenizer_name: str) -> float:
    """Speed does not depend on the weights, so they are random. Batches are sorted by length, which favours it."""
    import torch
    from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification

    tokenizer, model = AutoTokenizer.from_pretrained(tokenizer_name), BertForSequenceClassification(BertConfig()).eval()
    ordered = sorted(texts, key=len)

    @torch.inference_mode()
    def run(some: list[str]) -> None:
        for start in range(0, len(some), BATCH):
            model(
                **tokenizer(
                    some[start : start + BATCH], padding=True, truncation=True, max_length=512, return_tensors="pt"
                )
            )

    run(["warm up"])
    return len(texts) / seconds(lambda: run(ordered))


def main() -> None:
    arguments = parser_with_libraries(__doc__)
    arguments.add_argument("models", type=Path, help="the folder that auto_accuracy.py filled")
    given = arguments.parse_args()
    cases = library_of(given.libraries / "checkthat22", split_file(given.data, "checkthat22", "factchecks"), "case")
    runs = [
        ("constraint", False, 2140, 256),
        ("weibo21", False, 1830, 32),
        ("recovery", False, 184, 8),
        ("constraint", cases, 2140, 96),
    ]
    texts = {name: [item.content for item in load_labelled(split_file(given.data, name, "test"))] for name, *_ in runs}
    ours = []
    for name, library, count, _ in runs:
        checker = Checker(given.models / name, library)
        checker.check_many(item.content for item in load_labelled(split_file(given.data, name, "val"))[:64])
        ours.append(count / seconds(lambda: checker.check_many(texts[name][:count])))  # noqa: B023
    peak = own_peak_gigabytes()
    # MiniLM has bert-base-uncased's vocabulary, which also gives each ideograph one token.
    theirs = {
        name: bert_rate(texts[name][:count], "sentence-transformers/all-MiniLM-L6-v2") for name, _, _, count in runs[:3]
    }
    rows = [
        [
            name + " with 14,231 cases" * bool(library),
            f"{rate:,.0f}",
            f"{theirs[name]:.2f}",
            f"{rate / theirs[name]:,.1f}×",
        ]
        for (name, library, *_), rate in zip(runs, ours, strict=True)
    ]
    print_table(["set", "items a second", "BERT-base", "ratio"], rows)
    print(f"Peak before BERT was loaded: {peak:.1f} GB")


if __name__ == "__main__":
    main()
