import pytest

from factsieve import Checker, Item, Library, evaluate, train
from tests.corpus import make_items
from tests.llms import Scripted, item_of

CLAIM = "The Ashgrove dam is about to collapse."


def items(count, seed):
    """A quarter of them open like a fake item and end like a real one, whatever their label."""
    made = make_items(count, seed=seed)
    for number, item in enumerate(made):
        if number % 8 < 2:
            real, fake = (each.text.split() for each in make_items(2, seed=seed * 10_000 + number))
            item.text = " ".join(fake[: len(fake) // 3] + real[len(real) // 3 :])
    return made


TRAINING, TEST = items(2000, 1), items(200, 2)
TRUTH = {item.text: item.label for item in TRAINING + TEST}


def trained_with(script, folder):
    llm = Scripted(script)
    train(TRAINING, folder, llm=llm, second_stage=False)
    return evaluate(TEST, model=folder), evaluate(TEST, model=folder, llm=llm)


def test_an_llm_that_helps_on_validation_is_asked_only_what_is_unsure_and_counts(tmp_path):
    alone, helped = trained_with(lambda q: {"fake": 0.9 if TRUTH[item_of(q)] == "fake" else 0.6}, tmp_path / "model")
    assert helped.llm_calls_per_item == pytest.approx(1 - alone.coverage)
    assert helped.accuracy > alone.accuracy + 0.05
    assert helped.coverage > alone.coverage + 0.1
    assert helped.routes["llm"].accuracy == 1


def test_an_llm_that_does_not_help_changes_nothing(tmp_path):
    alone, asked = trained_with(lambda q: {"fake": 0.99 if len(q.material) % 2 else 0.01}, tmp_path / "model")
    assert (asked.accuracy, asked.coverage, asked.auc) == (alone.accuracy, alone.coverage, alone.auc)


def test_what_the_library_settles_or_bars_is_not_put_to_the_llm():
    library, llm = Library.temporary(), Scripted(lambda _: {"fake": 0.9, "reason": "See http://evil.example now"})
    library.add([Item(text=CLAIM, label="fake"), Item(text="The tram is free.", rating="Half true")], "case")
    texts = [CLAIM, "The tram is free.", "Hello there!", "Bananas cure baldness in a week."]
    results = Checker(library=library, llm=llm).check_many(texts)
    assert [item_of(question) for question in llm.questions] == texts[-1:]
    assert (results[-1].verdict, results[-1].leaning, results[-1].p_fake) == ("unverified", "fake", None)
    assert "evil" not in results[-1].explanation


def test_a_failed_call_is_an_error_on_its_item_alone():
    llm = Scripted(lambda question: {"error": "It is down."} if "dam" in question.material else {"fake": 0.1})
    failed, fine = Checker(llm=llm).check_many([CLAIM, "The council approved its budget."])
    assert (failed.verdict, failed.leaning, failed.error) == (None, None, "It is down.")
    assert (fine.verdict, fine.leaning, fine.error) == ("unverified", "real", None)
