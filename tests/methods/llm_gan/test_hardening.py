import random

import pytest

from factsieve import FactsieveError, Item, evaluate, train
from tests.corpus import make_items
from tests.llms import Scripted, item_of


def test_copies_of_a_held_out_item_are_never_learned_from(tmp_path):
    """The labels mean nothing here, so any accuracy above chance would come from a leak."""
    model = train(make_items(300, noise=0.5), tmp_path / "model", method="screen", harden=True)
    assert "Hardened with 2,400 synthetic items" in model.summary()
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
    assert "Hardened with 190 synthetic items" in model.summary()


def test_a_hardened_screen_goes_by_content_when_the_style_is_swapped(tmp_path):
    styles = {
        "fake": "!!! YOU {} !!! AND SO {} ?! You and I, we all ?!?! {} !!! so ... they ... WILL NOT !!!",
        "real": "The {}, of the {}; in a {} (as it was), which has been, for that, at or on this one.",
    }
    topics = {"fake": "aliens microchips poison lizards plot", "real": "budget senate tariffs hearing audit"}

    def items(count, seed, swapped):
        dice, made = random.Random(seed), []
        for label, other in [("fake", "real"), ("real", "fake")] * count:
            words = [dice.choice(topics[label].split()), *(f"x{dice.randrange(10**6)}" for _ in range(2))]
            made.append(Item(text=styles[other if swapped else label].format(*words), label=label))
        return made

    models = (train(items(100, 0, False), tmp_path / f"{on}", method="screen", harden=on) for on in (False, True))
    plain, hardened = (evaluate(items(30, 1, True), model=model).accuracy for model in models)
    assert plain < 0.6 and hardened > 0.9


def test_a_stress_test_whose_llm_is_down_says_so(tmp_path):
    model = train(make_items(60), tmp_path / "model", method="screen")
    with pytest.raises(FactsieveError, match="Down"):
        evaluate(make_items(10, seed=1), model=model, stress=True, llm=Scripted(lambda _: {"error": "Down."}))
