"""The evidence check on AVeriTeC's claims, beside the same two models in plain fp32 transformers."""

import numpy as np
import torch
from common import library_of, parser_with_libraries, print_table, read_rows, seconds, split_file
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from factsieve import Checker, Library, Settings
from factsieve.library.snapshot import Query

CLAIMS = slice(100, 160)
TOP = 3


def plain_check(claims: list[str], passages: list[list[str]]) -> float:
    """Embed each claim, and read its three nearest passages in one batch. The search itself is not charged."""
    settings = Settings()
    encoder = SentenceTransformer(settings.search_encoder, device="cpu")
    tokenizer = AutoTokenizer.from_pretrained(settings.stance_model)
    judge = AutoModelForSequenceClassification.from_pretrained(settings.stance_model, dtype=torch.float32)

    @torch.inference_mode()
    def check() -> list[np.ndarray]:
        encoder.encode(claims)
        batches = (
            tokenizer(premises, [claim] * len(premises), padding=True, truncation=True, return_tensors="pt")
            for claim, premises in zip(claims, passages, strict=True)
        )
        return [judge(**batch).logits.numpy() for batch in batches]

    return seconds(check)


def our_check(library: Library, claims: list[str], warm_up: list[str], precision: str) -> tuple[float, list]:
    checker, results = Checker(library=library, settings=Settings(precision=precision)), []
    checker.check_many(warm_up)
    return seconds(lambda: results.extend(checker.check_many(claims))), [result.verdict for result in results]


def main() -> None:
    given = parser_with_libraries(__doc__).parse_args()
    library = library_of(given.libraries / "averitec", split_file(given.data, "averitec", "evidence"), "evidence")
    texts = [row["text"] for row in read_rows(split_file(given.data, "averitec", "test"))]
    claims = texts[CLAIMS]
    ours, verdicts = our_check(library, claims, texts[:10], "int8")
    full, full_verdicts = our_check(library, claims, texts[:10], "full")
    found = library.nearest([Query(claim) for claim in claims], ["evidence"], TOP)
    plain = plain_check(claims, [[f"{each.entry.title} {each.text}" for each in nearest] for (nearest,) in found])
    times = {"factsieve": ours, "plain fp32 transformers, top 3": plain, "factsieve, judging in fp32": full}
    rows = [[name, f"{taken / len(claims):.3f}", f"{taken / ours:.1f}×"] for name, taken in times.items()]
    print_table(["check", "seconds a claim", "against ours"], rows)
    same = sum(map(str.__eq__, verdicts, full_verdicts, strict=True))
    print(f"Same verdict at 8 bits and in fp32: {same} of {len(claims)}")


if __name__ == "__main__":
    main()
