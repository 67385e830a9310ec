"""The app under load and across a kill; the batch API against the same work in process; the history as it grows."""

import json
import os
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path

from common import parser, print_table, read_rows, seconds, split_file, train_screen
from serving import batch_through, server

from factsieve import Checker, Item, Library, read_items
from factsieve.newsroom.history import History, Request
from factsieve.newsroom.menu import Choice

CLIENTS = 32
QUERIES = ["", "?verdict=fake", "?q=vaccine", "?q=india+cases", "?q=zebra", "?flagged=true", "?until=2020-01-01"]


def load(model: Path, texts: list[str], duration: float) -> None:
    """The server is killed half way, and started again on the same port."""
    stopping, acknowledged, waits, statuses = threading.Event(), [], [], []

    def send(port: int, own: list[str]) -> None:
        connection = HTTPConnection("127.0.0.1", port)
        for text in cycle(own):
            if stopping.is_set():
                return
            try:
                started = time.perf_counter()
                connection.request(
                    "POST", "/api/v1/checks", json.dumps({"text": text}), {"Content-Type": "application/json"}
                )
                response = connection.getresponse()
                answer = json.load(response)
            except OSError, HTTPException:
                connection.close()
                time.sleep(0.1)
                continue
            statuses.append(response.status)
            waits.append(time.perf_counter() - started)
            acknowledged.append(answer.get("check_id"))

    with ThreadPoolExecutor(CLIENTS) as clients:
        with server("--model", model) as first:
            for number in range(CLIENTS):
                clients.submit(send, first.base_url.port, texts[number::CLIENTS])
            time.sleep(duration / 2)
            pages = [seconds(lambda: first.get("/history")) for _ in range(10)]
            first.process.kill()
        with server("--model", model, port=first.base_url.port) as second:
            time.sleep(duration / 2)
            stopping.set()
            clients.shutdown()
            stored = {json.loads(line)["check_id"] for line in second.get("/api/v1/checks/export").content.splitlines()}
    usual, slow = (f"{1000 * statistics.quantiles(waits, n=100)[at]:.0f}" for at in (49, 98))
    row = [len(acknowledged), f"{len(acknowledged) / (duration + sum(pages)):.0f}", usual, slow]
    row += [
        sum(status != 200 for status in statuses),
        len(set(acknowledged) - stored),
        f"{1000 * statistics.median(pages):.0f}",
    ]
    print_table(["acknowledged", "a second", "median ms", "99% ms", "not 200", "lost", "a page meanwhile, ms"], [row])


def batch(model: Path, texts: list[str], folder: Path, count: int = 50_000) -> None:
    table = folder / "posts.jsonl"
    table.write_text("".join(json.dumps({"text": text}) + "\n" for text in islice(cycle(texts), count)))
    checker, rows = Checker(model), []
    with server("--model", model) as client:
        checker.check(texts[0])
        client.post("/api/v1/checks", json={"text": texts[0]})
        for _ in range(2):
            here, there = (
                seconds(lambda: checker.check_many(read_items(table))),
                seconds(lambda: batch_through(client, table)),
            )
            rows.append([f"{count / here:,.0f}", f"{count / there:,.0f}", f"{here / there:.0%}"])
    print_table(["rows a second in process", "through the API, from upload to download", "share"], rows)


def history(model: Path, texts: list[str], folder: Path) -> None:
    verdicts, times = Checker(model).check_many(texts[:1000]), []
    for size in (1000, 100_000):
        os.environ["FACTSIEVE_HOME"] = str(folder / f"history-{size}")
        stored = History(Library(), web=False)
        for _ in range(size // len(verdicts)):
            stored.record([Request(Item(), Choice("screen", model.name), "local") for _ in verdicts], verdicts, [])
        with server("--model", model) as client:
            time.sleep(3)  # it warms its models up
            times.append(
                [
                    statistics.median(
                        seconds(lambda q=q: client.get(f"/history{q}").raise_for_status()) for _ in range(15)
                    )
                    for q in QUERIES
                ]
            )
            print(f"The review queue at {size:,}: {1000 * seconds(lambda: client.get('/review')):.0f} ms")
    rows = [
        [f"/history{q}", f"{1000 * a:.1f}", f"{1000 * b:.1f}", f"{b / a:.2f}"]
        for q, a, b in zip(QUERIES, *times, strict=True)
    ]
    print_table(["page", "ms at 1,000", "ms at 100,000", "ratio"], rows)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=["load", "batch", "history"])
    arguments.add_argument("--seconds", type=float, default=60)
    given = arguments.parse_args()
    texts = [row["text"] for row in read_rows(split_file(given.data, "constraint", "test"))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["FACTSIEVE_HOME"] = str(folder / "home")
        train_screen(given.data, "constraint", model := folder / "screen")
        if given.only in (None, "load"):
            load(model, texts, given.seconds)
        if given.only in (None, "batch"):
            batch(model, texts, folder)
        if given.only in (None, "history"):
            history(model, texts, folder)


if __name__ == "__main__":
    main()
