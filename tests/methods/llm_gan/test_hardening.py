import pytest
from hypothesis import given
from hypothesis import strategies as st

from factsieve import InputError, Item, train
from factsieve.text.styles import STYLES, restyle_by_rule
from tests.corpus import make_items
from tests.llms import Scripted, item_of


def test_copies_of_a_held_out_item_are_never_learned_from(tmp_path):
    """The labels mean nothing here, so any accuracy above chance would come from a leak."""
    model = train(make_items(300, noise=0.5), tmp_path / "model", method="screen", harden=True)
    assert "Hardened with 600 synthetic items" in model.summary()
    assert (model.card.held_out.n, model.card.held_out.accuracy < 0.6) == (300, True)


def test_an_llm_restyles_against_the_label_and_forges_from_real_items(tmp_path):
    items = make_items(20)
    llm = Scripted(lambda question: {"rewritten": f"{item_of(question)} So they say."})
    model = train(items, tmp_path / "model", method="screen", harden=True, llm=llm)
    label_of = {item.text: item.label for item in items}
    asked = {
        (label_of[item_of(q)], next(w for w in ("tabloid", "sober", "fake one") if w in q.instructions))
        for q in llm.questions
    }
    assert asked == {("real", "tabloid"), ("fake", "sober"), ("real", "fake one")}
    assert "Hardened with 70 synthetic items" in model.summary()


def test_a_language_without_phrases_needs_an_llm(tmp_path):
    rows = [
        Item(text=f"El ayuntamiento aprobó el presupuesto número {n} de la ciudad.", label=("fake", "real")[n % 2])
        for n in range(20)
    ]
    with pytest.raises(InputError, match="--llm"):
        train(rows, tmp_path / "model", method="screen", harden=True)


@given(st.text(st.sampled_from("Aa .!?#🙂\n市。"), max_size=60), st.sampled_from(STYLES))
def test_restyling_keeps_the_opening_claim_and_repeats(rest, style):
    text = f"The ferry to Marlow Bay carried 412 cars in the summer. {rest}"
    restyled = restyle_by_rule(text, style)
    assert restyled == restyle_by_rule(text, style)
    assert restyled is None or "The ferry to Marlow Bay carried 412 cars" in restyled
