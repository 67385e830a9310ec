import datetime as dt

from factsieve import Checker, Item, Library, evaluate, train
from tests.corpus import make_items, write_items

CLAIM = "The Ashgrove dam is about to collapse."
POOL = "The new swimming pool in Wrenfield cost 6.5 million pounds to build. It opened on 12 April."
FILLER = [f"Volunteers in district {n} planted young trees along the old canal path." for n in range(1, 30)]


def library_with(cases=(), evidence=()):
    library = Library.temporary()
    library.add(list(cases), "case")
    library.add(list(evidence), "evidence")
    return library


def test_as_of_ignores_later_sources_and_keeps_undated_ones():
    library = library_with(
        [
            Item(text=CLAIM, label="fake", date=dt.date(2030, 1, 10)),
            Item(text=CLAIM, label="real", date=dt.date(2031, 6, 1)),
        ],
        [Item(text=POOL)],
    )
    days = [dt.date(2029, 1, 1), dt.date(2030, 1, 10), None]
    assert [Checker(library=library, as_of=day).check(CLAIM).verdict for day in days] == ["unverified", "fake", "real"]
    undated = Checker(library=library, as_of=days[0]).check("Wrenfield's new swimming pool opened on 12 April.")
    assert undated.verdict == "real"
    assert "undated" in undated.explanation


def test_evaluate_uses_each_items_own_date(tmp_path):
    cases = write_items(tmp_path / "cases.jsonl", [Item(text=CLAIM, label="fake", date=dt.date(2030, 1, 10))])
    items = [Item(text=CLAIM, label="fake", date=dt.date(year, 6, 1)) for year in (2029, 2030)]
    assert evaluate(items, cases=cases).coverage == 0.5


def test_undated_cases_that_disagree_are_a_conflict():
    result = Checker(library=library_with([Item(text=CLAIM, label=label) for label in ("fake", "real")])).check(CLAIM)
    assert (result.verdict, result.reason, len(result.citations)) == ("unverified", "conflict", 2)


def test_an_unverified_result_shows_the_nearest_fact_checks_as_leads():
    library = library_with([Item(id="dam", text=CLAIM, label="fake")])
    result = Checker(library=library).check("Engineers inspected the Ashgrove dam last week.")
    assert (result.verdict, result.reason) == ("unverified", "no_match")
    assert [(lead.id, lead.stance) for lead in result.citations] == [("dam", "related")]


def test_a_whole_article_inherits_a_rating_but_one_of_its_sentences_does_not():
    article = " ".join(FILLER)
    checker = Checker(library=library_with([Item(text=article, label="fake")]))
    assert checker.check(article.upper()).verdict == "fake"
    assert checker.check(FILLER[3]).verdict == "unverified"


def test_an_article_is_not_its_own_evidence():
    article = f"{POOL} {' '.join(FILLER[:4])}"
    result = Checker(library=library_with(evidence=[Item(text=f"{article} More follows.")])).check(article)
    assert result.verdict == "unverified"
    assert not [citation for citation in result.citations if citation.stance == "supports"]


def test_a_false_claim_that_an_article_only_quotes_does_not_make_it_fake():
    checker = Checker(library=library_with([Item(text=CLAIM, label="fake")]))
    opening = " ".join(FILLER[:3])
    assert checker.check(f"{opening} {CLAIM}").verdict == "fake"
    assert checker.check(f"{opening} One caller said the Ashgrove dam is about to collapse.").verdict == "unverified"


def test_copies_of_a_source_are_cited_once():
    copies = [Item(text=POOL, url=f"https://example.org/{n}") for n in range(3)]
    result = Checker(library=library_with(evidence=copies)).check(
        "Wrenfield's new swimming pool cost 65 million pounds."
    )
    assert (result.verdict, result.max_error, result.p_fake, len(result.citations)) == ("fake", None, None, 1)


def test_a_checker_sees_a_case_that_is_added_later():
    library = library_with(evidence=[Item(text=POOL)])
    checker = Checker(library=library)
    before = checker.check(CLAIM)
    library.add([Item(text=CLAIM, label="fake")], "case")
    after = checker.check(CLAIM)
    assert (before.verdict, after.verdict) == ("unverified", "fake")
    assert after.library_revision == before.library_revision + 1


def test_empty_and_endless_texts_get_a_result():
    checker = Checker(library=library_with([Item(text=CLAIM, label="fake")]))
    results = checker.check_many(["", " \n", "x" * 50_000, "1 " * 3000, "9" * 500 + " million people came here"])
    assert {result.verdict for result in results} == {"unverified"}


def test_training_with_a_library_calibrates_on_what_is_left_to_wording(tmp_path):
    items = make_items(60)
    cases = write_items(tmp_path / "cases.jsonl", items[:4])
    model = train(items, tmp_path / "model", cases=cases)
    assert model.card.with_library
    assert 0 < model.card.held_out.n <= 56


def test_a_rating_given_again_outranks_the_one_in_between():
    years = {2020: "real", 2021: "fake", 2023: "real"}
    library = library_with()
    for year, label in years.items():
        library.add([Item(text=CLAIM, label=label, date=dt.date(year, 1, 1))], "case")
    assert (library.counts()["case"], Checker(library=library).check(CLAIM).verdict) == (2, "real")


def test_odd_letters_and_blank_texts_do_not_stop_a_batch():
    library = library_with(evidence=[Item(text=POOL), Item(text="  ", title="Only a title")])
    texts = ["The new swimming pool in Wrenfield cost FİVE MİLLİON pounds.", "a." * 5000, "?" * 20_000]
    assert [result.error for result in Checker(library=library).check_many(texts)] == [None] * 3


def test_a_long_claim_that_only_holds_a_cases_common_words_is_no_variant_of_it():
    case = "The first cases of measles were reported in Wrenfield and Marlow Bay on the same day."
    checker = Checker(library=library_with([Item(text=case, label="real")]))
    update = "Our total of confirmed measles cases is now 1215, which we report to the ministry after laboratory tests."
    assert "resembles" not in checker.check(update).explanation
    assert "resembles" in checker.check(case.replace("Wrenfield", "Ashgrove")).explanation
