import csv
import datetime as dt
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from factsieve import Checker, Verdict
from tests import llms
from tests.services import app, check, history, until
from tests.sites import article, site

FAKE = "Shocking, the mayor in Old Town is hiding a miracle cure."
REAL = "On Monday, the clinic in Eastgate hired two nurses."
PASSING = {"checked_at", "cost"}


def decided(fields):
    return {name: fields[name] for name in Verdict.model_fields.keys() - PASSING}


def test_every_interface_gives_the_same_verdict(model, run):
    with app(model) as client:
        for text in (FAKE, f"{REAL}\n据报道 😀 it is\tso."):
            in_python = decided(Checker(model).check(text).model_dump(mode="json"))
            assert decided(run("check", text, "--model", model, "--format", "jsonl").objects[0]) == in_python
            assert decided(check(client, text)) == in_python
            form = {"text": text.replace("\n", "\r\n")}
            assert (
                decided(client.get("/api/v1" + client.post("/checks", data=form).headers["location"]).json())
                == in_python
            )


def test_with_nothing_to_consult_an_item_is_unverified():
    with app() as client:
        assert (check(client, REAL)["reason"], check(client, "Hello!")["reason"]) == ("no_match", "nothing_to_check")


def test_search_filters_and_paging(model, either_database):
    today = dt.datetime.now(dt.UTC).date()
    with app(model) as client:
        texts = [FAKE, REAL, "喝盐水可以治愈流感。", "Vaccines cost 100% more_than they did\0 in ZÜRICH.", *[REAL] * 3]
        ids = [check(client, text, id=f"post-{at}")["check_id"] for at, text in enumerate(texts)]

        def found(**filters):
            return sorted(ids.index(each["check_id"]) for each in history(client, **filters))

        assert found(q='"MIRACLE cure", mayor') == found(verdict="fake", basis="wording", q="town") == [0]
        assert found(q="盐水") == found(q="盐") == found(q="post-2") == [2]
        assert found(q="vacc") == found(q="zürich") == found(q="100%") == found(q="_") == [3]
        assert found(q="miracle nurses") == found(q="%%") == found(method="auto") == found(flagged=True) == []
        assert found(since=today, until=today) == list(range(7))
        assert found(since=today + dt.timedelta(1)) == found(until=today - dt.timedelta(1)) == []
        first = client.get("/api/v1/checks", params={"q": "nurses", "limit": 3}).json()
        assert found(q="nurses", limit=3) == [4, 5, 6]
        assert found(q="nurses", cursor=first["next"]) == [1]


def test_the_export_keeps_formulas_as_text(model):
    with app(model) as client:
        check(client, "=HYPERLINK(A1) says the mayor")
        check(client, REAL)
        rows = list(
            csv.DictReader(io.StringIO(client.get("/api/v1/checks/export?format=csv").content.decode("utf-8-sig")))
        )
        assert [row["text"] for row in rows] == [REAL, "'=HYPERLINK(A1) says the mayor"]
        assert json.loads(client.get("/api/v1/checks/export?q=nurses").text)["text"] == REAL


def test_deleting_leaves_no_trace_in_the_home(home):
    reply = llms.completion({"verdict": "fake", "confidence": "high", "reason": "Quillfeather is invented."})
    with llms.serving(reply) as llm, app(llm="any", llm_url=llm.url) as client:
        kept = check(client, REAL, method="llm")
        files = set(home.glob("llm-cache/*/*"))
        checks = client.post("/api/v1/comparisons", json={"text": "Mr Zyxwvut stole the harbour bell in May."}).json()
        assert {each["method"] for each in checks} == {"auto", "rgpa", "llm"}
        assert files < set(home.glob("llm-cache/*/*"))
        assert client.delete(f"/api/v1/checks/{checks[0]['check_id']}").status_code == 204
        assert [each["check_id"] for each in history(client)] == [kept["check_id"]]
        assert set(home.glob("llm-cache/*/*")) == files
        assert not [file for file in home.rglob("*") if file.is_file() and b"zyxw" in file.read_bytes().lower()]
        assert client.get(f"/checks/{checks[1]['check_id']}").status_code == 404


def test_a_request_that_is_sent_again_is_stored_once(model, either_database):
    with app(model) as client, ThreadPoolExecutor(8) as senders:

        def send(text):
            return client.post("/api/v1/checks", json={"text": text}, headers={"Idempotency-Key": "7"}).json()

        answers = list(senders.map(send, [FAKE] * 8 + [REAL]))
        assert len({each["check_id"] for each in answers}) == len(history(client)) == 2
        assert answers[-1]["text"] == REAL


def test_a_slow_check_stalls_nothing_and_those_behind_it_are_done_together(model):
    release, sizes, slow = threading.Event(), [], []

    def slowly(_):
        release.wait(60)
        return llms.completion({"verdict": "fake", "confidence": "low", "reason": "Odd."})

    with (
        llms.serving(slowly) as llm,
        app(model, llm="any", llm_url=llm.url) as client,
        ThreadPoolExecutor(10) as senders,
    ):
        client.newsroom.observers.append(lambda checks: sizes.append(len(checks)))
        for number in range(10):
            slow.append(senders.submit(check, client, f"The ferry sank {number} times.", method="llm"))
            until(lambda: len(llm.requests) + client.newsroom.waiting == len(slow), 30)
        assert client.get("/history").status_code == 200
        assert check(client, FAKE)["verdict"] == "fake"
        assert not any(each.done() for each in slow)
        release.set()
        assert [each.result()["leaning"] for each in slow] == ["fake"] * 10
        assert len(sizes) < 6


def test_a_file_is_read_and_a_table_is_sent_to_batches(model):
    with app(model) as client:

        def send(name, content):
            return client.post("/api/v1/checks/file", files={"file": (name, content)})

        assert send("../../page.html", article(f"{FAKE} " * 5)).json()["text"].endswith(FAKE)
        assert "batch" in send("posts.csv", "text\na b c\nd e f\n").json()["error"]
        assert send("post.pdf", "junk").json() == {"error": "Cannot read post.pdf: it is damaged, or not a PDF."}


def test_a_link_may_not_lead_into_the_network_or_to_a_file(model, posts):
    with app(model) as client, site(lambda _: article(FAKE)) as own:
        for address, body in (("checks", {}), ("library", {"kind": "evidence"})):
            assert "private address" in client.post(f"/api/v1/{address}", json=body | {"url": own.url}).json()["error"]
            assert client.post(f"/api/v1/{address}", json=body | {"url": str(posts)}).status_code == 422
        assert "private address" in client.post("/checks", data={"text": own.url}).text
        assert own.requests == []


def test_a_long_text_can_be_pasted(model):
    with app(model) as client:
        assert client.post("/checks", data={"text": "盐水。" * 150_000}, files={"file": ("", b"")}).status_code == 303


BAD_BODIES = {
    "empty": b"",
    "not json": b"{",
    "a list": b"[]",
    "no text": b"{}",
    "blank": b'{"text": " "}',
    "half an emoji": b'{"text": "a \\ud83d b"}',
    "half an emoji in a key": b'{"text": "a", "\\ud83d": 1}',
    "unknown key": b'{"txt": "a"}',
    "unknown method": b'{"text": "a", "method": "slim"}',
    "unknown model": b'{"text": "a", "model": "/etc"}',
    "too long": b'{"text": "%s"}' % (b"a " * 1_000_001),
    "too deep": b"[" * 100_000,
    "not utf-8": b'{"text": "\xff"}',
}


def test_bad_requests_get_a_reason(model):
    with app(model) as client:
        for name, body in BAD_BODIES.items():
            response = client.post("/api/v1/checks", content=body, headers={"Content-Type": "application/json"})
            assert (response.status_code in (400, 422), list(response.json())) == (True, ["error"]), name
        assert history(client) == []


@pytest.mark.parametrize("path", ["/checks/%00", "/api/v1/batches/%00", "/nothing", "/api/v1/reviews/%00"])
def test_what_is_not_there_is_not_found(path, either_database):
    with app() as client:
        assert client.get(path).status_code == 404


def test_the_service_describes_itself(model):
    with app(model) as client:
        check(client, FAKE)
        assert client.get("/healthz").json()["status"] == "ok"
        assert (
            'factsieve_checks_total{basis="wording",method="screen",verdict="fake"} 1.0' in client.get("/metrics").text
        )
        assert "/api/v1/checks" in client.get("/api/v1/openapi.json").json()["paths"]
        assert client.get("/api/v1/models").json()[0]["card"]["fake_rows"] == 300
        assert client.get(f"/api/v1/models/{model.name}/coverage.svg").text.startswith("<svg")
