"""Seconds for each job through the command line, Python and HTTP: on 1 item and on 10,000, cold and warm.

A command is always cold. Python is cold with its imports and loading, and HTTP with the server's start.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from common import parser, print_table, read_rows, seconds, split_file, train_screen
from serving import batch_through, server

SIZES = (1, 10_000)
# For each job: the command, and the same in Python after its set-up. {rows} and the others are filled in.
JOBS = {
    "check, screen": (
        "check --file {rows} --model {model} --format jsonl",
        "checker = Checker({model!r})",
        "checker.check_many(read_items({rows!r}))",
    ),
    "evaluate": ("evaluate {rows} --model {model}", "", "evaluate({rows!r}, model={model!r})"),
    "audit": ("audit {rows}", "", "audit({rows!r})"),
    "train, screen": (
        "train {rows} --method screen --out {out} --force",
        "",
        "train({rows!r}, {out!r}, method='screen', force=True)",
    ),
}
ONE_ONLY = {
    "check, library": ("check {claim}", "checker = Checker()", "checker.check({claim!r} + str(time.time()))"),
    "library search": ("library search {claim}", "library = Library()", "library.search({claim!r} + str(time.time()))"),
    "library list": ("library list", "library = Library()", "list(library.entries())"),
}
ROUTES = ["/", "/history", "/review", "/batches", "/library", "/models", "/metrics", "/healthz"]
ROUTES += [f"/api/v1/{name}" for name in ("checks", "queue", "reviews", "events", "library", "models", "openapi.json")]
IN_PYTHON = """\
import time; started = time.perf_counter()
import factsieve
globals().update({{name: getattr(factsieve, name) for name in factsieve.__all__ if name + "(" in {code!r}}})
{set_up}
for _ in range(2):
    {work}
    print(time.perf_counter() - started); started = time.perf_counter()
"""


def quietly(*command: str) -> str:
    return subprocess.run([sys.executable, *command], check=True, capture_output=True, text=True).stdout


def row(name: str, size: int, job: tuple[str, str, str], values: dict[str, str]) -> list[str]:
    command, set_up, work = (
        [each.format(**values) for each in job[0].split()],
        *(each.format(**values) for each in job[1:]),
    )
    cold, warm = map(float, quietly("-c", IN_PYTHON.format(code=set_up + work, set_up=set_up, work=work)).split())
    return [
        name,
        f"{size:,}",
        f"{seconds(lambda: quietly('-m', 'factsieve', *command)):.2f}",
        f"{cold:.2f}",
        f"{warm:.3f}",
    ]


def through_http(model: Path, table: Path, claim: str) -> list[list[str]]:
    started = time.perf_counter()
    with server("--model", model) as client:
        client.post("/api/v1/checks", json={"text": claim}).raise_for_status()
        rows = [["from the start to the first verdict", f"{time.perf_counter() - started:.2f}", ""]]
        requests = {
            "check, screen": lambda: client.post("/api/v1/checks", json={"text": claim}),
            "check, library": lambda: client.post(
                "/api/v1/checks", json={"text": f"{claim} {time.time()}", "model": ""}
            ),
            "library search": lambda: client.get("/api/v1/library/search", params={"q": f"{claim} {time.time()}"}),
            "a batch of 10,000": lambda: batch_through(client, table),
        } | {route: lambda route=route: client.get(route).raise_for_status() for route in ROUTES}
        return rows + [
            [name, f"{seconds(request):.3f}", f"{seconds(request):.3f}"] for name, request in requests.items()
        ]


def main() -> None:
    data, results = parser(__doc__).parse_args().data, []
    posts = [row for split in ("train", "val", "test") for row in read_rows(split_file(data, "constraint", split))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["FACTSIEVE_HOME"] = str(folder / "home")
        train_screen(data, "constraint", model := folder / "screen")
        values = {
            "model": str(model),
            "out": str(folder / "out"),
            "claim": "The pool in Wrenfield cost 65 million pounds.",
        }
        for size in SIZES:
            (table := folder / f"{size}.jsonl").write_text(
                "".join(json.dumps(each) + "\n" for each in islice(cycle(posts), size))
            )
            jobs = {name: job for name, job in JOBS.items() if size > 1 or name.startswith(("check", "evaluate"))}
            results += [row(name, size, job, values | {"rows": str(table)}) for name, job in jobs.items()]
        quietly("-c", "from factsieve import Library, demo; demo.with_examples(Library())")
        results += [row(name, 1, job, values) for name, job in ONE_ONLY.items()]
        print(f"--help: {seconds(lambda: quietly('-m', 'factsieve', '--help')):.2f} s\n")
        print_table(["job", "items", "command line", "Python, cold", "Python, warm"], results)
        print_table(["HTTP", "first", "second"], through_http(model, table, values["claim"]))


if __name__ == "__main__":
    main()
