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
    "rgpa-averitec": "rgpa_evidence.py {out}/libraries averitec {out}/rgpa --routed 300",
    "hardening": "hardening.py",
    "app-load": "app_load.py",
    "ray-batch": "ray_batch.py {out}/libraries",
    "interfaces": "interfaces.py",
}
WITH_LLM = {
    "llm-speed": "llm_speed.py --llm {llm}",
    "llm-in-auto": "llm_on_posts.py auto {out}/llm-auto --llm {llm}",
    "llm-patterns": "llm_on_posts.py patterns {out}/llm-patterns --llm {llm}",
    "llm-gan": "llm_gan.py {out}/llm-gan --llm {llm}",
    "rgpa-llm": "rgpa_llm.py {out}/libraries {out}/rgpa-llm --llm {llm}",
    "rgpa-llm-curve": "rgpa_evidence.py {out}/libraries averitec {out}/rgpa --routed 300 --items 150 --llm {llm}",
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="a folder for the results, models and libraries")
    arguments.add_argument("--llm", help="also run those that need an LLM, which take many hours on a CPU")
    arguments.add_argument("--only", nargs="+", choices=[*WITHOUT_LLM, *WITH_LLM], metavar="NAME")
    given = arguments.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    failed = []
    for name, line in (WITHOUT_LLM | (WITH_LLM if given.llm else {})).items():
        if (given.only and name not in given.only) or (result := given.out / f"{name}.md").exists():
            continue
        script, *rest = (word.format(out=given.out, llm=given.llm) for word in line.split())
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
