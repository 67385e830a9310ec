import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import pytest

from factsieve import Checker, Item, Library, read_items
from factsieve.reading import USUAL_COLUMNS, load_entries
from tests.services import app, check, finished, history, upload

CLAIM = "The Dunmore reservoir was poisoned with arsenic in March."
SOURCE = "https://example.org/checks/reservoir"


def review(client, checked, status=201, **decision):
    body = {"check_id": checked["check_id"], "claim": checked["text"], "rating": "false"} | decision
    response = client.post("/api/v1/reviews", json=body)
    assert response.status_code == status, response.text
    return response.json()


def queue(client):
    return [
        (each["why"], each["repeats"], each["check"]["text"]) for each in client.get("/api/v1/queue").json()["results"]
    ]


def test_a_review_answers_the_next_repeat_until_it_is_withdrawn(either_database):
    with app() as client, app() as other_replica:
        first = check(client, CLAIM)
        decided = review(client, first, note="The water was tested.")
        repeat = check(other_replica, f"WOW!!! {CLAIM.lower()} https://t.example/1")
        assert (first["verdict"], repeat["verdict"], repeat["basis"]) == ("unverified", "fake", "case")
        assert repeat["citations"][0]["id"] == repeat["review"]["id"] == decided["id"]
        assert Checker().check(CLAIM).verdict == "fake"
        assert queue(client) == []
        batch = upload(client, f"text\nThe ferry runs on Sundays too.\n{CLAIM}\n")
        finished(client, batch)

        withdrawn = client.post(f"/api/v1/reviews/{decided['id']}/withdrawal", json={"reason": "New tests."}).json()
        assert (withdrawn["status"], withdrawn["withdrawn_by"]) == ("withdrawn", "local")
        assert [(each["check_id"], each["withdrawn_sources"]) for each in history(client, flagged=True)] == [
            (repeat["check_id"], [decided["id"]])
        ]
        assert client.get(batch).json()["flagged_rows"] == [2]
        assert client.get(f"{batch}/results?format=csv").text.splitlines()[-1].endswith(decided["id"])
        assert queue(client) == [("reopened", 2, repeat["text"])]
        assert check(other_replica, CLAIM)["verdict"] == "unverified"
        events = [(each["action"], each["detail"]) for each in client.get("/api/v1/events").json()["results"]]
        assert events == [("withdrew a case", "New tests."), ("rated a claim False", CLAIM)]


def test_removing_a_case_by_other_means_flags_too():
    with app() as client:
        decided = review(client, check(client, CLAIM))
        check(client, CLAIM)
        Library().remove(decided["id"])
        assert (len(history(client, flagged=True)), queue(client)[0][0]) == (1, "reopened")
        assert client.get(f"/api/v1/reviews/{decided['id']}").json()["status"] == "withdrawn"


def test_the_queue_puts_fakes_first_and_groups_repeats_but_not_debunks(model, either_database):
    fake, real = "Shocking, the mayor in Old Town is hiding a miracle cure.", "On Monday, the clinic hired two nurses."
    with app(model) as client:
        for text in (fake, CLAIM, f"RT @someone: {CLAIM} Good morning!", f"{CLAIM} That is a hoax.", "Hello there!"):
            last = check(client, text, **{} if text == fake else {"model": ""})
        client.post("/api/v1/comparisons", json={"text": real})
        waiting = queue(client)
        assert [each[:2] for each in waiting] == [("fake", 1), ("unsure", 1), ("unsure", 2), ("unsure", 1)]
        assert last["text"] not in [each[2] for each in waiting]
        client.delete(f"/api/v1/queue/{history(client, q='miracle')[0]['check_id']}")
        assert queue(client) == waiting[1:]


def test_a_second_review_of_a_claim_replaces_the_first():
    with app() as client:
        checked = check(client, CLAIM)
        for rating, verdict in (("False", "fake"), ("True", "real"), ("True", "real"), ("Satire", "unverified")):
            review(client, checked, rating=rating)
            repeat = check(client, CLAIM)
            assert (repeat["verdict"], [each["rating"] for each in repeat["citations"]]) == (verdict, [rating])
        assert [each["status"] for each in client.get("/api/v1/reviews").json()["results"]] == ["active"] + 3 * [
            "withdrawn"
        ]


def test_a_review_outranks_an_undated_case_and_corrects_a_reworded_one():
    Library().add([Item(text=CLAIM, label="real")], "case")
    with app() as client:
        review(client, check(client, CLAIM))
        assert check(client, CLAIM)["verdict"] == "fake"
        review(client, check(client, "The ferry to Holm sank on Monday."), rating="True")
        review(client, check(client, "The Holm ferry sank on Monday."))
        assert check(client, "The Holm ferry sank on Monday.")["verdict"] == "fake"


def test_adding_a_source_to_a_review_flags_nothing_until_it_is_withdrawn():
    with app() as client:
        review(client, first := check(client, CLAIM))
        check(client, CLAIM)
        sourced = review(client, first, source=SOURCE)
        assert history(client, flagged=True) == queue(client) == []
        client.post(f"/api/v1/reviews/{sourced['id']}/withdrawal")
        assert len(history(client, flagged=True)) == 1


def test_of_two_reviews_at_once_one_stands(either_database):
    with app() as client, ThreadPoolExecutor(4) as reviewers:
        checked = check(client, CLAIM)
        list(reviewers.map(lambda rating: review(client, checked, rating=rating), ["Satire", "Outdated"] * 4))
        assert Library().counts()["case"] == 1


@pytest.mark.parametrize(
    ("item", "rating"),
    [
        (f"{CLAIM} The mayor is a spy.", "True"),
        (f"{CLAIM} That is a hoax.", "False"),
        (CLAIM.replace("was", "was not"), "False"),
        (CLAIM.replace(".", " by the mayor."), "True"),
    ],
    ids=["part", "debunk", "denial", "trimmed"],
)
def test_a_rating_that_is_not_the_item_s_own_does_not_settle_it(item, rating):
    with app() as client:
        review(client, check(client, item), claim=CLAIM, rating=rating)
        assert (check(client, item)["review"], len(queue(client))) == (None, 1)
        assert client.get("/api/v1/reviews/export").json()["text"] == CLAIM


def test_a_rating_ends_with_its_expiry(tmp_path):
    today = dt.date.today()
    with app() as client:
        review(client, check(client, CLAIM), expires=str(today))
        (tmp_path / "library.jsonl").write_bytes(client.get("/api/v1/library/export").content)
    for source in ({}, {"library": False, "cases": tmp_path / "library.jsonl"}):
        assert Checker(**source).check(CLAIM).verdict == "fake"
        assert Checker(**source, as_of=today + dt.timedelta(1)).check(CLAIM).verdict == "unverified"


@pytest.mark.parametrize(
    "decision",
    [
        {"rating": "Bogus"},
        {"claim": "..."},
        {"source": "javascript:alert(1)"},
        {"expires": "2001-01-01"},
        {"published": True},
    ],
    ids=lambda decision: next(iter(decision)),
)
def test_a_bad_review_changes_nothing(decision):
    with app() as client:
        review(client, check(client, CLAIM), 422, **decision)
        assert (len(queue(client)), client.get("/api/v1/library").json()["results"]) == (1, [])


def test_exports_are_read_back(tmp_path):
    true_part, private = "The Eastgate library opens at nine.", "The harbour master took a bribe in May."
    with app(newsroom="The Courier", ratings={"Bogus": "fake", "Sound": "real", "Murky": "neither"}) as client:
        review(
            client,
            check(client, f"{CLAIM} Nobody told the residents."),
            claim=CLAIM,
            rating="Bogus",
            source=SOURCE,
            published=True,
        )
        review(
            client, check(client, f"{true_part} Its director is a spy."), claim=true_part, rating="Sound", source=SOURCE
        )
        hidden = check(client, private, private=True)
        review(client, hidden, 422, rating="Bogus", source=SOURCE, published=True)
        review(client, hidden, rating="Murky")
        for name, form in (("train.jsonl", "training"), ("reviews.json", "claimreview")):
            (tmp_path / name).write_bytes(client.get("/api/v1/reviews/export", params={"format": form}).content)
    assert [(each.text, each.label, each.private) for each in read_items(tmp_path / "train.jsonl", labels=True)] == [
        (private, None, True),
        (true_part, "real", False),
        (f"{CLAIM} Nobody told the residents.", "fake", False),
    ]
    (case,) = load_entries(tmp_path / "reviews.json", USUAL_COLUMNS, "case")
    assert (case.text, case.label, case.url, case.publisher) == (CLAIM, "fake", SOURCE, "The Courier")


def test_sources_are_added_found_and_removed(either_database):
    with app() as client:
        table = f"claim;rating\n{CLAIM};False\n;True\n"
        added = client.post("/api/v1/library/file", files={"file": ("checks.csv", table)}, data={"kind": "case"}).json()
        assert (added["added"], added["notes"]) == (1, ["checks.csv: 1 row has no text; left out."])
        client.post("/api/v1/library", json={"kind": "evidence", "text": "The pool has reopened."})
        assert client.get("/api/v1/library/search", params={"q": "toxic water"}).json()[0]["rating"] == "False"
        newest, _ = client.get("/api/v1/library").json()["results"]
        assert client.delete(f"/api/v1/library/{newest['handle']}").status_code == 204
        assert Library().counts() == {"case": 1, "evidence": 0}
