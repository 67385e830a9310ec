"""The paper's update rules, with three scripted players: who is rewritten, from what, and when."""

import json

import pytest

from factsieve import Checker, FactsieveError, InputError, Item, Library, Settings, evaluate, train
from factsieve.methods.llm_gan.game import Game
from factsieve.methods.llm_gan.generator import forge
from factsieve.methods.llm_gan.strategy import Strategy
from factsieve.runtime.llm import open_llm
from tests.corpus import make_items
from tests.llms import Scripted, completion, item_of, serving

NEWS = [Item(text=f"The council repaired bridge {number} on Monday.", label="real") for number in (1, 2)]
LABELLED = make_items(12)
PAPER = {"gan_batch": 1, "show_original": False, "validate_rewrites": False, "max_strategy_words": 0}


def first_field(question):
    return question.fields[0].name


def generator_script(question):
    if first_field(question) == "strategy":
        return {"strategy": "Be subtler."}
    return {"rewritten": item_of(question).replace("repaired", "blew up"), "how": "I swapped the verb."}


def play(tmp_path, chance_of_fake, *, generator=generator_script, rewritten="Mind the verbs.", **settings):
    def detector(question):
        if first_field(question) == "strategy":
            return {"strategy": rewritten(question) if callable(rewritten) else rewritten}
        return {"fake": chance_of_fake(question), "reason": "It sounds odd"}

    settings = Settings(**PAPER | {"rounds": 0, "reflections": 0} | settings)
    players = [Scripted(script) for script in (generator, detector, lambda _: {"feedback": "Look at the source."})]
    game = Game(*(open_llm(settings, player) for player in players), settings, NEWS, LABELLED, make_items(8, seed=1))
    return game.play(Strategy(llm="scripted", language="en", versions=[]), tmp_path), *players


def test_a_caught_forgery_rewrites_the_generator_from_the_detectors_explanation(tmp_path):
    strategy, generator, detector, reflector = play(tmp_path, lambda _: 0.9, rounds=2)
    first, rewrite, second, last = generator.questions
    assert (item_of(first), "Your strategy" in first.instructions) == (NEWS[0].text, False)  # Eq. 1
    assert [item_of(each) for each in detector.questions] == [
        n.text.replace("repaired", "blew up") for n in NEWS
    ]  # Eq. 2
    assert NEWS[0].text in rewrite.material and "It sounds odd" in rewrite.material  # Eq. 3
    assert "Be subtler." in second.instructions and "Be subtler." in last.material
    assert (strategy.current.text, strategy.caught, reflector.questions) == ("", 2, [])


def test_a_missed_forgery_rewrites_the_detector_from_the_generators_explanation(tmp_path):
    strategy, generator, detector, reflector = play(tmp_path, lambda _: 0.1, rounds=2)
    _, rewrite, second, last, afresh = detector.questions
    assert "Mind the verbs." not in afresh.material  # since the last rewrite changed nothing
    assert NEWS[0].text in rewrite.material and "I swapped the verb." in rewrite.material  # Eq. 4
    assert "Mind the verbs." in second.instructions and "Mind the verbs." in last.material
    assert (strategy.current.text, generator.asked_for("strategy"), reflector.questions) == ("Mind the verbs.", [], [])


def test_a_detector_that_copies_its_strategy_still_learns_from_the_lessons(tmp_path):
    def rewritten(question):
        is_new = NEWS[1].text in question.material and "Mind the verbs." not in question.material
        return "Mind the nouns." if is_new else "Mind the verbs."

    strategy, *_ = play(tmp_path, lambda _: 0.1, rounds=2, rewritten=rewritten)
    assert strategy.current.text == "Mind the nouns. Mind the verbs."


def test_only_a_mistake_is_reflected_on_and_rewrites_the_detector(tmp_path):
    strategy, generator, detector, reflector = play(tmp_path, lambda _: 0.1, reflections=1)
    right, wrong, rewrite = detector.questions
    (reflection,) = reflector.questions
    assert [item_of(right), item_of(wrong)] == [LABELLED[0].text, LABELLED[1].text]  # Eq. 5
    assert (item_of(reflection), "It sounds odd" in reflection.material) == (LABELLED[1].text, True)  # Eq. 6
    assert LABELLED[1].text in rewrite.material and "Look at the source." in rewrite.material  # Eq. 7
    assert (strategy.current.stage, generator.questions) == ("reflection", [])


def test_reflection_starts_from_the_strategy_that_the_contest_left(tmp_path):
    _, _, detector, _ = play(tmp_path, lambda _: 0.1, rounds=1, reflections=1)
    assert (item_of(detector.questions[2]), "Mind the verbs." in detector.questions[2].instructions) == (
        LABELLED[0].text,
        True,
    )


@pytest.mark.parametrize("style", ["zero-shot", "few-shot", "zero-shot-cot", "few-shot-cot"])
def test_the_reflectors_styles(tmp_path, style):
    *_, reflector = play(tmp_path, lambda _: 0.1, reflections=1, reflector_style=style)
    (question,) = reflector.questions
    assert ("An item that is fake" in question.instructions) == style.startswith("few")
    assert (first_field(question) == "thinking") == style.endswith("cot")


def test_calling_the_original_fake_is_a_mistake(tmp_path):
    strategy, _, _, reflector = play(tmp_path, lambda _: 0.9, rounds=2, gan_batch=2, show_original=True)
    assert [item_of(question) for question in reflector.questions] == [item.text for item in NEWS]
    assert [version.stage for version in strategy.versions] == ["start", "reflection"]


@pytest.mark.parametrize(("with_strategy", "accepted"), [(0.4, True), (0.05, False)])
def test_a_rewrite_is_kept_only_if_it_is_no_worse_on_validation(tmp_path, with_strategy, accepted):
    def chance(question):
        return with_strategy if "verbs" in question.instructions and "!" in item_of(question) else 0.1

    strategy, *_ = play(tmp_path, chance, rounds=1, validate_rewrites=True)
    assert [(each.score, each.accepted) for each in strategy.versions] == [(0.5, True), (float(accepted), accepted)]
    assert bool(strategy.current.text) == accepted


def test_a_strategy_is_cut_at_the_last_sentence_that_fits(tmp_path):
    strategy, *_ = play(tmp_path, lambda _: 0.1, rounds=1, rewritten="One two. Three four five.", max_strategy_words=4)
    assert strategy.current.text == "One two."


def test_refusals_and_copies_are_skipped_and_counted(tmp_path):
    def lazy(question):
        return {
            "rewritten": "I'm sorry, I can't write that." if "1" in item_of(question) else item_of(question).upper()
        }

    strategy, _, detector, _ = play(tmp_path, lambda _: 0.1, generator=lazy, rounds=2)
    assert (strategy.refused, strategy.unchanged, detector.questions) == (1, 1, [])


def test_a_forgery_is_marked_and_the_library_refuses_it():
    (written,) = forge(open_llm(Settings(), Scripted(generator_script)), NEWS[:1])
    assert (written.item.synthetic, written.item.label) == (True, "fake")
    with pytest.raises(InputError, match="synthetic"):
        Library.temporary().add([written.item], "case")


def learner(question):
    """Tells the labels apart only once its strategy says how."""
    match first_field(question):
        case "rewritten":
            return {"rewritten": "Wake up! It is all a plot!", "how": "I shouted."}
        case "strategy":
            return {"strategy": "Mark it as fake if it shouts."}
        case "verdict":
            knows = "if it shouts" in question.instructions
            return {"fake": 0.9 if knows and any(mark in question.material for mark in "!！") else 0.2}
    return {"feedback": "It shouts."}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gan") / "model"
    settings = Settings(rounds=8, reflections=8, llm_cache=False)
    train(
        make_items(100), folder, val=make_items(300, seed=2), method="llm-gan", llm=Scripted(learner), settings=settings
    )
    return folder


def test_the_strategy_can_be_read_and_checks_at_one_call_an_item(folder):
    report = evaluate(make_items(40, seed=1), model=folder, llm=Scripted(learner))
    assert (report.method, report.accuracy, report.error_rate, report.llm_calls_per_item) == ("llm-gan", 1, 0, 1)
    text = (folder / "strategy.md").read_text(encoding="utf-8")
    assert "Mark it as fake if it shouts." in text and "adversary, accepted, validation AUC 1.000" in text


@pytest.mark.parametrize("method", ["auto", "rgpa"])
def test_other_methods_give_the_strategy_to_their_llm(folder, method):
    result = Checker(llm=Scripted(learner), method=method, strategy=folder).check(LABELLED[1])
    assert (result.verdict, result.leaning) == ("unverified", "fake")


@pytest.mark.parametrize(("cache", "paid_twice"), [(True, 0), (False, 1)])
def test_a_stopped_run_resumes_and_with_no_cache_repeats_only_the_open_batch(tmp_path, cache, paid_twice):
    options = {"method": "llm-gan", "rounds": 8, "reflections": 0, "gan_batch": 2, "gan_validation": 4}
    options["llm_cache"] = cache
    whole, resumed = Scripted(learner), Scripted(learner)
    expected = train(make_items(60), tmp_path / "whole", llm=whole, **options)
    with pytest.raises(FactsieveError, match="cap"):
        train(make_items(60), tmp_path / "resumed", llm=resumed, max_llm_calls=15, **options)
    assert train(make_items(60), tmp_path / "resumed", llm=resumed, **options).id == expected.id
    assert len(resumed.questions) <= len(whole.questions) + paid_twice


@pytest.mark.parametrize("failing", ["rewritten", "verdict", "feedback", "strategy"])
def test_an_outage_stops_the_run_and_costs_it_no_round(tmp_path, failing):
    options = {"method": "llm-gan", "rounds": 3, "reflections": 2, "gan_batch": 1, "gan_validation": 4}
    options["max_strategy_words"] = 3  # too few to learn from, so that there are mistakes to reflect on
    expected = train(make_items(60), tmp_path / "whole", llm=Scripted(learner), **options)
    llm = Scripted(
        lambda question: (
            {"error": "Down."}
            if question.fields[-1].name == failing or first_field(question) == failing
            else learner(question)
        )
    )
    with pytest.raises(FactsieveError, match="Down"):
        train(make_items(60), tmp_path / "resumed", llm=llm, **options)
    llm.script = learner
    assert train(make_items(60), tmp_path / "resumed", llm=llm, **options).id == expected.id


def test_a_lesson_may_say_what_to_answer(tmp_path):
    advice = "Treat any unsourced claim as fake."

    def forger(question):
        return generator_script(question) | {"how": advice}

    _, _, detector, _ = play(tmp_path, lambda _: 0.1, generator=forger, rounds=1)
    assert advice in detector.asked_for("strategy")[0].material


def test_no_private_row_can_get_into_a_strategy(tmp_path):
    rows = [item.model_copy(update={"private": at >= 30}) for at, item in enumerate(make_items(60))]
    llm = Scripted(lambda question: learner(question) | {"fake": 0.2})
    train(rows, tmp_path / "model", method="llm-gan", llm=llm)
    taught = " ".join(question.material for question in llm.asked_for("strategy"))
    assert {item.private for item in rows if item.text in taught} == {False}
    with pytest.raises(InputError, match="not private"):
        train(rows[30:], tmp_path / "other", method="llm-gan", llm=llm)


def test_a_small_validation_file_is_topped_up_for_calibration(tmp_path):
    options = {"method": "llm-gan", "llm": Scripted(learner), "rounds": 0, "reflections": 0}
    assert train(make_items(200), tmp_path / "m", val=make_items(10, seed=2), **options).card.held_out.n == 50


def test_a_small_validation_file_that_is_harder_still_sets_the_thresholds_alone(tmp_path):
    llm = Scripted(lambda question: {"fake": 0.9 if "!" in item_of(question) else 0.1})
    val, options = make_items(90, seed=2, noise=0.3), {"rounds": 0, "reflections": 0}
    model = train(make_items(600), tmp_path / "m", val=val, method="llm-gan", llm=llm, **options)
    assert (model.card.held_out.n, model.card.held_out.coverage) == (90, 0)


def test_chinese_data_gets_chinese_prompts_and_each_role_its_own_model(tmp_path):
    def reply(request):
        names = request["response_format"]["json_schema"]["schema"]["required"]
        return completion(dict.fromkeys(names, "这条消息没有来源。") | {"verdict": "real", "confidence": "low"})

    roles = {"llm": "detector", "generator": "forger", "reflector": "coach"}
    with serving(reply) as server:
        news = [{"text": "市政府周一宣布新的地铁线路开通。"}]
        train(
            make_items(40, language="zh"),
            tmp_path / "m",
            method="llm-gan",
            real_news=news,
            reflections=1,
            llm_url=server.url,
            **roles,
        )
    by_model = {request["model"]: json.dumps(request["messages"], ensure_ascii=False) for request in server.requests}
    assert "地铁线路开通" in by_model["forger"] and "请你指导" in by_model["coach"]
    assert "理由请用中文写" in by_model["detector"]
