import csv
import io
import json
import signal

from factsieve import Checker, read_items
from tests import llms
from tests.services import app, check, command, finished, history, until, upload


def results(client, batch):
    return [json.loads(line) for line in client.get(f"{batch}/results").content.splitlines()]


def test_a_batch_gives_one_result_for_each_row(model, posts, either_database):
    with app(model) as client:
        batch = upload(client, posts.read_bytes() + b"last,,-3\n")
        job = finished(client, batch)
        assert (job["status"], job["total"], job["outcomes"]["error"]) == ("done", 601, 1)
        expected = [(each.id, each.verdict, each.p_fake) for each in Checker(model).stream(read_items(posts))]
        assert [(each["id"], each["verdict"], each["p_fake"]) for each in results(client, batch)][:-1] == expected
        rows = list(csv.DictReader(io.StringIO(client.get(f"{batch}/results?format=csv").content.decode("utf-8-sig"))))
        assert (rows[0]["label"], rows[-1]["label"], rows[-1]["error"]) == ("fake", "-3", "Row 601: no text")
        assert [each["id"] for each in client.get(f"{batch}/rows?cursor=46&limit=3").json()["results"]] == [
            "p46",
            "p47",
            "p48",
        ]

        assert history(client) == []
        assert client.post(f"{batch}/review?row=2").json() == {"sent": 1}
        sent = [client.post(f"{batch}/review").json()["sent"] for _ in range(2)]
        assert len(history(client, limit=500)) - 1 == sent[0] >= job["outcomes"]["fake"] > sent[1] == 0
        assert client.delete(batch).status_code == 204
        assert client.get(f"{batch}/results").status_code == 404


def test_an_unreadable_table_is_refused_at_once(model):
    with app(model) as client:
        table = {"file": ("posts.csv", "a,b\nThe ferry sank.,2\n")}
        assert client.post("/api/v1/batches", files=table).json()["error"].startswith("posts.csv has no text column")
        assert "“Text column” under Columns" in client.post("/batches", files=table).text
        assert finished(client, upload(client, table["file"][1], text_column="a"))["done"] == 1


def test_a_batch_that_failed_goes_on_from_there():
    reply = llms.completion({"verdict": "fake", "confidence": "low", "reason": "Odd."})
    table = "text,private\n" + "".join(f"The ferry sank {number} times.,no\n" for number in range(30))
    with llms.serving(reply) as llm:
        with app(llm="any", llm_url=llm.url, max_llm_calls=20) as client:
            batch = upload(client, table, method="llm")
            job = finished(client, batch)
            assert (job["status"], job["done"], "cap of 20" in job["error"]) == ("failed", 16, True)
            assert "unfinished" in client.get(f"{batch}/results").headers["content-disposition"]
        with app(llm="any", llm_url=llm.url) as client:
            client.post(f"{batch}/retry")
            assert (finished(client, batch)["outcomes"], len(llm.requests)) == ({"unverified": 30}, 30)


def test_each_batch_is_run_by_one_of_two_servers(either_database):
    reply = llms.completion({"verdict": "fake", "confidence": "low", "reason": "Odd."})
    with llms.serving(reply) as llm:
        settings = {"llm": "any", "llm_url": llm.url, "llm_cache": False}
        with app(**settings) as one, app(**settings) as other:
            batches = [upload(one, "text\n" + f"The ferry sank {n} times.\n", method="llm") for n in range(12)]
            other.newsroom.worker.wake()
            assert [finished(other, batch)["done"] for batch in batches] == [1] * 12
        assert len(llm.requests) == 12


def test_a_long_batch_lets_a_short_one_through(model, posts, monkeypatch):
    monkeypatch.setattr("factsieve.newsroom.batch_worker._SECONDS_PER_TURN", 0)
    header, rows = posts.read_bytes().split(b"\n", 1)
    with app(model) as client:
        long = upload(client, header + b"\n" + rows * 50)
        finished(client, upload(client, "text\nThe ferry sank.\n"))
        assert client.get(long).json()["status"] != "done"
        assert sum(finished(client, long)["outcomes"].values()) == 30_000


def test_a_kill_loses_no_check_and_no_row(model, posts):
    header, rows = posts.read_bytes().split(b"\n", 1)
    with command("serve", "--model", model) as client:
        acknowledged = [check(client, f"The ferry sank {number} times.")["check_id"] for number in range(3)]
        batch = upload(client, header + b"\n" + rows * 50)
        job = until(lambda: (job := client.get(batch).json())["done"] and job)
        client.process.send_signal(signal.SIGKILL)
        assert job["status"] == "running"
    with app(model) as client:
        assert [each["check_id"] for each in history(client)] == acknowledged[::-1]
        assert sum(finished(client, batch)["outcomes"].values()) == 30_000
        assert [each["id"] for each in results(client, batch)] == [f"p{number}" for number in range(600)] * 50
