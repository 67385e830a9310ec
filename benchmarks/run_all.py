"""Every benchmark, one after another. Each one's tables go to OUT/NAME.md, and one that is done is not run again."""

import subprocess
import sys
from pathlib import Path

from common import parser

# Each line is a script and what follows DATA. They are in the order of docs/benchmarks.md.
WITHOUT_LLM = {
    "auto-accuracy": "auto_accuracy.py {out}/auto --publishers",
    "auto-speed": "auto_speed.py {out}/libraries {out}/auto",
    "screen-accuracy": "screen_accuracy.py",
    "screen-speed": "screen_speed.py",
    "fact-check-search": "fact_check_search.py {out}/libraries",
    "evidence-accuracy": "evidence_accuracy.py {out}/libraries",
    "evidence-speed": "evidence_speed.py {out}/libraries",
    "loading-speed": "loading_speed.py",
    "library-scale": "library_scale.py {out}/libraries",
    "slim-seeds": "slim_accuracy.py seeds {out}/slim",
    "slim-speed": "slim_speed.py {out}/slim",
    "slim-paper": "slim_accuracy.py paper {out}/slim-paper",
    "rgpa-chef": "rgpa_evidence.py {out}/libraries chef {out}/rgpa --routed 450",
    "rgpa-averitec": "rgpa_evidence.py {out}/libraries averitec {out}/rgpa --auto",
    "hardening": "hardening.py",
    "app-load": "app_load.py",
    "ray-batch": "ray_batch.py {out}/libraries --items 768",
    "interfaces": "interfaces.py",
}
SMALL, LARGER, JUDGE = (
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "google/flan-t5-base",
)
SHORT_GAME = "gan_batch=16 gan_validation=24 max_strategy_words=60 reflector_style=zero-shot"
PROMPTS = "zero-shot few-shot-cot cases evidence evidence-pattern supericl"
WITH_LLM = {
    "llm-speed": (LARGER, "llm_speed.py --items 6"),
    "llm-in-auto": (SMALL, "llm_on_posts.py auto {out}/llm-auto"),
    "llm-patterns": (LARGER, "llm_on_posts.py patterns {out}/llm-patterns"),
    "rgpa-llm": (JUDGE, "rgpa_llm.py {out}/libraries {out}/rgpa-llm --sample 60 --cases 2"),
    "rgpa-llm-larger": (
        LARGER,
        "rgpa_llm.py {out}/libraries {out}/rgpa-llm-larger --sample 60 --cases 2 --only rgpa " + PROMPTS,
    ),
    "rgpa-llm-curve": (JUDGE, "rgpa_evidence.py {out}/libraries averitec {out}/rgpa --items 150"),
    "llm-gan": (LARGER, "llm_gan.py {out}/llm-gan --sample 40 --set " + SHORT_GAME),
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="a folder for the results, models and libraries")
    arguments.add_argument(
        "--llm",
        nargs="?",
        const="",
        metavar="NAME",
        help="also those that need an LLM: the one of the figures, or NAME",
    )
    arguments.add_argument("--only", nargs="+", choices=[*WITHOUT_LLM, *WITH_LLM], metavar="NAME")
    given = arguments.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    lines = {name: line.split() for name, line in WITHOUT_LLM.items()}
    if given.only or given.llm is not None:
        lines |= {name: [*line.split(), "--llm", given.llm or llm] for name, (llm, line) in WITH_LLM.items()}
    failed = []
    for name, words in lines.items():
        if (given.only and name not in given.only) or (result := given.out / f"{name}.md").exists():
            continue
        script, *rest = (word.replace("{out}", str(given.out)) for word in words)
        print(f"## {name}", flush=True)
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name(script), given.data, *rest], stdout=subprocess.PIPE, text=True
        )
        print(done.stdout, flush=True)
        if done.returncode:
            failed.append(name)
        else:
            result.write_text(done.stdout, encoding="utf-8")
    sys.exit(f"Failed: {', '.join(failed)}." if failed else 0)


if __name__ == "__main__":
    main()
