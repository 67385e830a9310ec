"""RGPA on model-written items. The LLM is scripted; the encoders and the entailment model are real."""

import itertools
import json
import random
import shutil

import numpy as np
import pytest

from factsieve import Checker, InputError, Item, Library, Settings, evaluate, train
from factsieve.methods.rgpa.planning import Trial, choose
from factsieve.methods.rgpa.routing import Plan
from factsieve.model import Model
from factsieve.settings import Routing
from tests.corpus import make_items
from tests.llms import Scripted, item_of

PLACES = ["Ashford", "Brindle", "Calder", "Dunmore", "Elmstead", "Farrow", "Glenby", "Harlow", "Ivydale", "Jesmond"]
PLACES += ["Kelby", "Lowick", "Marden", "Norbury", "Oakley", "Penrose"]
THINGS = ["school", "harbour", "clinic", "market", "bridge", "library", "station", "farm", "museum", "factory"]
THINGS += ["airport", "stadium", "theatre", "prison", "zoo", "bakery", "church", "hotel", "mine", "reservoir"]
CLAIMS = [
    Item(id=f"c{number}", text=f"{place} {thing} closes early.", label="fake" if hash((number, 7)) % 5 < 2 else "real")
    for number, (place, thing) in enumerate(itertools.product(PLACES, THINGS))
]
CLAIMS_TO_LEARN, CLAIMS_TO_TEST = [c for n, c in enumerate(CLAIMS) if n % 7], CLAIMS[::7]
POSTS, FRESH = make_items(90), make_items(12, seed=1)


@pytest.fixture(scope="module")
def library():
    """Only its evidence tells a claim's label, and in words that no entailment model would settle it by."""
    library = Library.temporary()
    endings = {"fake": "Desk code: crimson walrus.", "real": "Desk code: silver otter."}
    notes = [
        Item(id=f"e{c.id}", text=f"File on {c.text.removesuffix(' closes early.')} hours. {endings[c.label]}")
        for c in CLAIMS
    ]
    library.add(notes, "evidence")
    return library


@pytest.fixture(scope="module")
def with_expert(library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("auto") / "model"
    return train(CLAIMS_TO_LEARN, folder, library=library, settings=Settings(pattern_sample=4, routed_sample=20))


def test_auto_takes_the_expert_when_the_evidence_helps(with_expert, library):
    report = evaluate(CLAIMS_TO_TEST, model=with_expert, library=library)
    assert with_expert.card.scorer == "expert"
    assert report.accuracy > 0.85
    assert report.routes["expert"].share > 0.9


def test_removed_or_replaced_evidence_takes_that_gain_away(with_expert, library):
    for spoiled in ({"remove_evidence": 1}, {"replace_evidence": 1}):
        assert evaluate(CLAIMS_TO_TEST, model=with_expert, library=library, **spoiled).accuracy < 0.75
    with pytest.raises(InputError, match="no evidence"):
        evaluate(CLAIMS_TO_TEST, model=with_expert, remove_evidence=0.5)


def test_the_expert_cites_leads_and_hides_patterns_that_were_not_shown_to_hold(with_expert, library):
    checker = Checker(with_expert, library)
    alone, together = checker.check(CLAIMS_TO_TEST[0]), checker.check_many(CLAIMS_TO_TEST[:5])[0]
    assert alone.p_fake == pytest.approx(together.p_fake, abs=1e-4)
    assert {citation.stance for citation in alone.citations} == {"related"}
    assert alone.patterns.model_dump() == {"style": None, "logic": None, "commonsense": None}


def test_the_expert_reads_whether_passages_contradict_a_claim_where_no_word_tells(tmp_path):
    dice, claims, notes = random.Random(0), [], []
    for place, thing in itertools.product(PLACES, THINGS[:10]):
        said, happened = dice.random() < 0.5, dice.random() < 0.5
        text = f"{place} {thing} fees {'rose' if said else 'fell'}."
        claims.append(Item(text=text, label="real" if said == happened else "fake"))
        notes.append(Item(text=f"{place} {thing} fees are now {'higher' if happened else 'lower'}."))
    library = Library.temporary()
    library.add(notes, "evidence")
    alone = {"case_threshold": 1, "evidence_threshold": 1, "top_evidence": 1}
    fresh, learned = claims[::10], [claim for at, claim in enumerate(claims) if at % 10]
    model = train(learned, tmp_path / "m", method="rgpa", library=library, pattern_sample=0, routed_sample=30, **alone)
    results = Checker(model, library).check_many(fresh)
    assert [result.leaning for result in results] == [claim.label for claim in fresh]
    assert all(("contradict" in result.explanation) == (result.leaning == "fake") for result in results)
    assert Checker(model, library, stance_model_multilingual="another").check(fresh[0]).p_fake is None


def knows_style(question):
    loud = "!" in item_of(question)
    if question.fields[0].name == "style":
        return {"style": "deviant" if loud else "normal", "logic": "absent", "commonsense": "absent"}
    described = {"claim_1": "Something happened.", "style": "It shouts." if loud else "It is calm."}
    return described | {"fake": 0.8 if loud else 0.3}


@pytest.fixture(scope="module")
def as_in_the_paper(tmp_path_factory):
    folder, llm = tmp_path_factory.mktemp("rgpa") / "model", Scripted(knows_style)
    settings = Settings(integrated="llm", llm_cache=False, llm_key="sk-secret", llm_url="http://127.0.0.1:9/v1")
    train(POSTS, folder, method="rgpa", llm=llm, settings=settings)
    return folder, llm


def test_training_prompts_hold_neither_the_items_label_nor_the_item_as_its_own_case(as_in_the_paper):
    _, llm = as_in_the_paper
    assert len(llm.asked_for("claim_1")) == len(POSTS)
    assert all(question.material.count("\n") == 0 for question in llm.asked_for("style"))
    assert llm.asked_for("relevance")
    assert all(question.material.count(json.dumps(item_of(question))) == 1 for question in llm.questions)


def test_only_the_pattern_that_follows_its_pseudo_labels_is_shown(as_in_the_paper):
    folder, _ = as_in_the_paper
    report = evaluate(FRESH, model=folder, llm=Scripted(knows_style))
    assert report.patterns.keys() == {"style", "any"}
    assert report.patterns["style"]["fake"] > 0.8 > 0.2 > report.patterns["style"]["real"]
    assert (report.accuracy, list(report.routes), report.llm_calls_per_item) == (1, ["integrated reasoning"], 2)


@pytest.mark.parametrize(
    ("ablation", "gone"),
    [
        ({}, []),
        ({"top_cases": 0}, ["Earlier item"]),
        ({"use_expert": False}, ["Expert:", "style"]),
        ({"pattern_scores": False}, ["style"]),
    ],
)
def test_an_ablation_takes_its_part_out_of_the_integrated_prompt(as_in_the_paper, ablation, gone):
    llm = Scripted(knows_style)
    Checker(as_in_the_paper[0], llm=llm, **ablation).check(FRESH[0])
    (question,) = llm.asked_for("verdict")
    assert [part for part in ("Earlier item", "Expert:", "style") if part not in question.material] == gone


def test_the_experts_raw_prediction_can_stand_in_for_integrated_reasoning(as_in_the_paper):
    llm = Scripted(knows_style)
    result = Checker(as_in_the_paper[0], llm=llm, integrated="expert").check(FRESH[1])
    assert (llm.asked_for("verdict"), result.route[-1].stage, result.leaning) == ([], "expert", "fake")
    assert (result.verdict, result.p_fake) == ("unverified", None)  # it was not calibrated so


def test_a_folder_holds_no_key_or_address_and_never_opens_its_llm(as_in_the_paper, tmp_path):
    folder = shutil.copytree(as_in_the_paper[0], tmp_path / "moved")
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors", ".md"}
    assert not [path for path in files if b"sk-secret" in path.read_bytes() or b"127.0.0.1" in path.read_bytes()]
    assert "training texts' openings" in (folder / "README.md").read_text()
    with pytest.raises(InputError, match="--llm NAME"):
        Checker(Model.load(folder))


POOL = "The new swimming pool in Wrenfield cost 6.5 million pounds to build."
DEAR = "The new swimming pool in Wrenfield cost 65 million pounds."


@pytest.fixture(scope="module")
def small_library():
    library = Library.temporary()
    library.add([Item(text="The Wrenfield pool is heated by coal.", label="fake")], "case")
    library.add([Item(text=f"It opened in April. {POOL}", url="https://courier.example/pool")], "evidence")
    return library


def routed(library, cases, evidence, **settings):
    def script(question):
        score = evidence if "Source" in question.material else cases
        rated = dict.fromkeys(["relevance", "consistency", "coverage"], score)
        return rated | {"credibility": "3", "key_sentence": "B", "second_key_sentence": "0", "fake": 0.8, "quote": POOL}

    llm = Scripted(script)
    return Checker(library=library, llm=llm, method="rgpa", **settings).check(DEAR), llm.questions[-1].material


@pytest.mark.parametrize(
    ("cases", "evidence", "settings", "stage", "calls", "verdict"),
    [
        ("5", "5", {}, "reasoning from cases", 2, "unverified"),
        ("4", "5", {"credibility": "courier.example:1"}, "reasoning from evidence", 3, "fake"),
        ("4", "5", {}, "integrated reasoning", 3, "unverified"),
        ("1", "5", {"evidence_threshold": 0.8}, "reasoning from evidence", 3, "fake"),
        ("1", "1", {"case_router": "confidence"}, "reasoning from cases", 1, "unverified"),
        ("1", "1", {"evidence_router": "confidence", "evidence_threshold": 0.7}, "reasoning from evidence", 2, "fake"),
    ],
)
def test_quality_above_its_threshold_chooses_the_path(small_library, cases, evidence, settings, stage, calls, verdict):
    result, _ = routed(small_library, cases, evidence, **settings)
    assert (result.route[-1].stage, result.cost.llm_calls, result.verdict) == (stage, calls, verdict)


@pytest.mark.parametrize(
    ("settings", "shown"), [({}, [POOL]), ({"key_evidence": False}, ["April", POOL]), ({"top_evidence": 0}, [])]
)
def test_integrated_reasoning_sees_only_the_key_evidence(small_library, settings, shown):
    _, material = routed(small_library, "1", "1", **settings)
    assert [part for part in ("April", POOL) if part in material] == shown


def test_without_an_llm_the_embedded_judge_routes(small_library, tmp_path):
    model = train(POSTS, tmp_path / "model", method="rgpa", pattern_sample=0, case_threshold=0.9)
    checker = Checker(model, small_library, evidence_threshold=0.5)
    repeat, denial, refuted = checker.check_many([POSTS[1].text, f"It is not true that {POSTS[1].text}", DEAR])
    assert (repeat.route[-1].stage, repeat.leaning, repeat.citations[0].kind) == (
        "reasoning from cases",
        "fake",
        "example",
    )
    assert denial.route[-1].stage == "expert"
    assert (refuted.verdict, refuted.basis, refuted.cost.llm_calls) == ("fake", "evidence", 0)


def test_the_embedded_judge_settles_what_it_can_before_an_llm_is_asked(tmp_path):
    llm, posts = Scripted(), make_items(150)
    model = train(posts, tmp_path / "model", method="rgpa", llm=llm, descriptions="fixed", pattern_sample=0)
    repeat, as_published = (
        Checker(model, llm=llm, **given).check(posts[1]) for given in ({}, {"case_threshold": 0.75})
    )
    assert ("embedded reasoning from cases" in [step.stage for step in repeat.route], repeat.leaning) == (True, "fake")
    assert (repeat.cost.llm_calls, as_published.route[0].stage) == (0, "quality of cases")


@pytest.mark.parametrize(("experts_mistakes", "is_open"), [(0, False), (2, False), (8, True)])
def test_an_llms_path_opens_only_if_it_clearly_beats_the_expert(experts_mistakes, is_open):
    is_fake = np.arange(40) % 2 == 0
    right = np.where(is_fake, 2.0, -2.0)
    expert = np.where(np.arange(40) < experts_mistakes, -right, right)
    trials = [Trial({"evidence": 0.95}, {"evidence": score}) for score in right]
    plan = choose(Plan(routing=Routing(), judge="scripted"), trials, expert, is_fake)
    assert plan.is_open("evidence") == is_open
