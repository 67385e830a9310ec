"""An LLM in process judging Constraint's posts, beside plain transformers in bf16, one prompt at a time."""

import numpy as np
import torch
from common import labelled_sample, own_peak_gigabytes, parser, print_table, seconds, split_file
from scipy.special import logit
from transformers import AutoModelForCausalLM, AutoTokenizer

from factsieve import Checker, Verdict
from factsieve.runtime.llm.weights import shared_writer


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--llm", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    arguments.add_argument("--items", type=int, default=16)
    given = arguments.parse_args()
    items, _ = labelled_sample(split_file(given.data, "constraint", "val"), given.items)
    options = {"prompt": "zero-shot", "llm_reasons": False, "llm_cache": False}
    checker, results = Checker(library=False, llm=given.llm, method="llm", **options), list[Verdict]()
    writer = shared_writer(given.llm, "auto")
    prompts, make_prompt = [], writer.prompt
    writer.prompt = lambda question: prompts.append(make_prompt(question)) or prompts[-1]
    ours = seconds(lambda: results.extend(checker.check_many(items)))
    peak = own_peak_gigabytes()

    model, logits = AutoModelForCausalLM.from_pretrained(given.llm, dtype=torch.bfloat16), []
    labels = [
        AutoTokenizer.from_pretrained(given.llm).encode(word, add_special_tokens=False)[0] for word in ("fake", "real")
    ]
    with torch.inference_mode():
        plain = seconds(
            lambda: logits.extend(model(torch.tensor([p]), logits_to_keep=1).logits[0, -1, labels] for p in prompts)
        )
    theirs = np.array([(fake - real).item() for fake, real in logits])
    gap = np.abs(logit([result.route[-1].score for result in results]) - theirs).mean()
    row = [
        len(prompts),
        f"{ours / len(items):.2f}",
        f"{plain / len(items):.2f}",
        f"{plain / ours:.1f}×",
        f"{peak:.1f}",
        f"{gap:.2f}",
    ]
    print_table(["items", "our seconds an item", "transformers", "ratio", "our peak GB", "mean log-odds gap"], [row])


if __name__ == "__main__":
    main()
