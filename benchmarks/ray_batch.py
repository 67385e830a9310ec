"""`check --ray local` with one one-core worker and with two, on posts that each search 14,231 cases."""

import datetime as dt
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import library_of, parser_with_libraries, print_table, read_rows, seconds, split_file


def run(table: Path, *flags: str) -> tuple[list[dict], float]:
    out = table.with_name("verdicts.jsonl")
    command = [sys.executable, "-m", "factsieve", "check", "--file", table, "--out", out, "--force", *flags]
    taken = seconds(lambda: subprocess.run(command, check=True))
    return [json.loads(line) for line in out.read_bytes().splitlines()], taken


def working_seconds(verdicts: list[dict]) -> float:
    """From the first batch's start to the last one's, which leaves out starting Ray."""
    starts = [dt.datetime.fromisoformat(each["checked_at"]) for each in verdicts]
    return (max(starts) - min(starts)).total_seconds()


def main() -> None:
    arguments = parser_with_libraries(__doc__)
    arguments.add_argument("--items", type=int, default=1024)
    given = arguments.parse_args()
    home = given.libraries / "checkthat22"
    library_of(home, split_file(given.data, "checkthat22", "factchecks"), "case")
    os.environ["FACTSIEVE_HOME"] = str(home)
    posts = read_rows(split_file(given.data, "constraint", "test"))[: given.items]
    with tempfile.TemporaryDirectory() as scratch:
        (table := Path(scratch, "posts.jsonl")).write_text("".join(json.dumps(each) + "\n" for each in posts))
        runs = {f"Ray, {n} worker(s)": run(table, "--ray", "local", "--set", f"max_replicas={n}") for n in (1, 2)}
        runs["one process on all cores"] = run(table)
    decided = [[each | {"checked_at": None, "cost": None} for each in verdicts] for verdicts, _ in runs.values()]
    rows = [
        [
            name,
            f"{taken:.0f}",
            f"{len(posts) / working_seconds(verdicts):.1f}",
            sum(a == b for a, b in zip(ours, decided[-1], strict=True)),
        ]
        for (name, (verdicts, taken)), ours in zip(runs.items(), decided, strict=True)
    ]
    print_table(["run", "seconds in all", "items a second while working", "verdicts equal to one process's"], rows)


if __name__ == "__main__":
    main()
