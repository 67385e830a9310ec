"""Items that a model has answered, beside a library large enough to be skimmed. The texts are model-written."""

import json
import random
from pathlib import Path

import pytest
import wordfreq

from factsieve import Checker, Item, Library, Settings, train
from factsieve.methods.facts import Router
from tests.corpus import make_items

PROBES = Path(__file__).with_name("probes")
ARTICLE = " ".join(f"Volunteers in district {n} planted young trees along the old canal path." for n in range(60))
CASES = ["Physicians poison infants.", "Vaccines cause infertility.", "喝醋能治好流感。", ARTICLE]


@pytest.fixture(scope="module")
def library():
    words, dice = wordfreq.top_n_list("en", 3000), random.Random(0)
    filler = [f"The {' '.join(dice.sample(words, 10))}." for _ in range(1000)]
    library = Library.temporary()
    library.add([Item(text=text, label="fake") for text in (*CASES, *filler)], "case")
    library.add(PROBES / "cases.jsonl", "case")
    library.add(PROBES / "evidence.jsonl", "evidence")
    return library


def judged(library, texts, *, answered=True, **settings):
    items = [Item(text=text) for text in texts]
    return Router(library, Settings(**settings)).judge(items, range(len(items)) if answered else ())


def test_no_probe_loses_its_finding(library):
    texts = [json.loads(line)["text"] for line in (PROBES / "items.jsonl").read_text(encoding="utf-8").splitlines()]
    skimmed, whole = ([(f.verdict, f.reason) for f in judged(library, texts, answered=each)] for each in (True, False))
    assert skimmed == whole
    assert {verdict for verdict, _ in whole} == {"fake", "real", "unverified"}


@pytest.mark.parametrize(
    "text",
    [
        "喝 醋 能 治 好 流 感",
        "#vaccinescauseinfertility",
        "今天很多人在网上讨论这件事情。Vaccines cause infertility.",
        ARTICLE.upper(),
    ],
    ids=["spaced", "run together", "in another language", "a whole article"],
)
def test_a_repeat_is_found_however_it_is_typed(library, text):
    assert [each.verdict for each in judged(library, [text])] == ["fake"]


def test_only_an_answered_item_goes_without_a_search_by_meaning(library):
    texts = ["Doctors are secretly giving dangerous drugs to young children in order to kill them."]
    assert not judged(library, texts)[0].citations
    assert judged(library, texts, answered=False)[0].citations
    assert judged(library, texts, search_all=True)[0].citations


def test_a_case_overrules_a_confident_model(library, tmp_path):
    examples = [*make_items(300), *(Item(text=f"{CASES[1]} {n}", label="real") for n in range(100, 160))]
    model, text = train(examples, tmp_path / "model", method="screen"), CASES[1]
    assert Checker(model, library=False).check(text).leaning == "real"
    result = Checker(model, library, method="auto").check(text)
    assert (result.verdict, result.basis) == ("fake", "case")
