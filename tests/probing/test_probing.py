import pytest
from hypothesis import given
from hypothesis import strategies as st

from factsieve import InputError, Item, Library, evaluate, train
from factsieve.probing.edits import edit
from factsieve.probing.styles import restyle_by_rule
from tests.corpus import make_items
from tests.llms import Scripted, completion, serving

CLAIM = "The new swimming pool in Wrenfield was built for 6.5 million pounds."


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        (CLAIM, "name", CLAIM.replace("Wrenfield", "Varnholt")),
        (CLAIM, "number", CLAIM.replace("6.5", "19.5")),
        (CLAIM, "negation", CLAIM.replace("was", "was not")),
        ("Hello! The ferry isn't running today.", "negation", "Hello! The ferry is running today."),
        ("The ferry stopped running in 2019.", "number", None),
        ("北京的新地铁线路已经开通，全长20公里。", "negation", "北京的新地铁线路没有开通，全长20公里。"),
        ("北京的新地铁线路已经开通，全长20公里。", "number", "北京的新地铁线路已经开通，全长61公里。"),
    ],
)
def test_an_edit_changes_one_thing(text, kind, expected):
    assert edit(text, kind) == expected


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(make_items(), tmp_path_factory.mktemp("screen") / "model", method="screen")


@pytest.fixture(scope="module")
def library():
    library = Library.temporary()
    library.add(
        [Item(text=f"{CLAIM} Tickets go on sale soon, and lessons for children start after the summer.")], "evidence"
    )
    return library


def test_stress_shows_that_evidence_notices_edits_and_wording_does_not(model, library):
    checked = evaluate([Item(text=CLAIM, label="real")], library=library, stress=True).stress
    assert {kind: (each.real_before, each.real_after) for kind, each in checked.edits.items()} == dict.fromkeys(
        ("name", "number", "negation"), (1, 0)
    )
    worded = evaluate(make_items(40, seed=1), model=model, stress=True).stress
    assert (worded.restyled_by, worded.restyled.n) == ("rule", 40)
    assert worded.edits["name"].fake_after == 0


def test_deleting_highlights_moves_the_score_more_than_deleting_random_words(model):
    found = evaluate(make_items(40, seed=1), model=model, explanations=True).explanations
    assert found.deletion.highlighted > 2 * found.deletion.random > 0
    assert (found.quotes_verified, found.criteria) == (None, {})


def test_a_made_up_quote_lowers_the_share_verified(library):
    llm = Scripted(
        lambda question: {"fake": 0.9, "quote": CLAIM if "65" in question.material else "It never opened at all."}
    )
    items = [Item(text=CLAIM.replace("6.5", cost), label="fake") for cost in ("65", "90")]
    assert (
        evaluate(items, library=library, llm=llm, method="llm", explanations=True).explanations.quotes_verified == 0.5
    )


def test_a_judge_scores_nine_criteria_for_any_method(model):
    def reply(request):
        return completion(dict.fromkeys(request["response_format"]["json_schema"]["schema"]["required"], 6))

    with serving(reply) as server:
        found = evaluate(make_items(4, seed=1), model=model, judge="critic", llm_url=server.url).explanations
    assert (found.judge, list(found.criteria.values()), len(server.requests)) == ("critic", [6] * 9, 4)
    assert "Telling words" in server.requests[0]["messages"][1]["content"]


def test_a_remote_judge_is_refused_where_explanations_may_quote_private_sources():
    library = Library.temporary()
    library.add([Item(text=CLAIM)], "evidence", private=True)
    with pytest.raises(InputError, match="private"):
        evaluate(make_items(4), library=library, judge="critic", judge_url="https://llm.invalid")


@given(st.text(st.sampled_from("Aa .!?#🙂\n市。"), max_size=60), st.sampled_from(["tabloid", "sober"]))
def test_restyling_keeps_the_opening_claim_and_repeats(rest, style):
    text = f"The ferry to Marlow Bay carried 412 cars in the summer. {rest}"
    restyled = restyle_by_rule(text, style)
    assert restyled == restyle_by_rule(text, style)
    assert restyled is None or "The ferry to Marlow Bay carried 412 cars" in restyled
