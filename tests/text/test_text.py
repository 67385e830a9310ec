import pytest
from hypothesis import given
from hypothesis import strategies as st

from factsieve.text.claims import find_statements, has_claim
from factsieve.text.language import detect_language
from factsieve.text.quantities import find_quantities
from factsieve.text.sentences import PASSAGE_LENGTH, split_passages, split_sentences
from factsieve.text.words import letters, split_words

TEXTS = st.text() | st.lists(st.sampled_from(["Aa", "b", " ", ". ", "\n", "。", "?", "流感", "3.2", "x" * 700])).map(
    "".join
)


@given(TEXTS)
def test_passages_hold_all_of_a_text_in_order(text):
    passages = [span.of(text) for span in split_passages(text)]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(0 < len(passage) <= PASSAGE_LENGTH for passage in passages)


@given(TEXTS)
def test_words_point_at_themselves(text):
    assert all(text[word.start : word.end] == word.text for word in split_words(text))


@given(st.text("0123456789., -%kmillion三十万两月x"), st.sampled_from(["en", "zh", "de"]))
def test_a_quantity_allows_itself(text, language):
    assert all(quantity.allows(quantity) for quantity in find_quantities(text, language))


def test_abbreviations_and_decimals_do_not_end_a_sentence():
    text = "Dr. Lee of the U.S. paid $3.2 million. Was it fair? 是的。好！"
    assert [span.of(text) for span in split_sentences(text)] == [
        "Dr. Lee of the U.S. paid $3.2 million.",
        "Was it fair?",
        "是的。",
        "好！",
    ]


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("$3.2 million, 1,200 jobs and ten times more", "en", [3.2e6, 1200, 10]),
        ("R1.3 trillion for COVID-19", "en", [1.3e12]),
        ("One hundred and eighty-one nurses", "en", [181]),
        ("3,2 millones para 1.200 personas", "es", [3.2e6, 1200]),
        ("320万元，三十二人，一个", "zh", [3.2e6, 32]),
    ],
)
def test_numbers_are_read_as_written(text, language, values):
    assert [quantity.value for quantity in find_quantities(text, language)] == pytest.approx(values)


@pytest.mark.parametrize(("one", "other"), [("It cost 3.2m", "It cost 32m"), ("It is -5", "It is 5"), ("So.", "So?")])
def test_punctuation_that_changes_the_meaning_tells_copies_apart(one, other):
    assert letters(one) != letters(other)


@pytest.mark.parametrize(
    ("text", "language"),
    [("546 magistrates", "en"), ("El puente está cerrado.", "es"), ("5G会传播病毒", "zh"), ("", "en")],
)
def test_language(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "text", ["Good morning everyone!", "https://example.com/a/b/c", "Is the bridge closed?", "大家好"]
)
def test_nothing_to_check(text):
    assert not has_claim(text)


def test_central_claims_are_the_lead_and_what_the_item_asserts_itself():
    text = "Police said the bridge is shut. It will reopen soon. A driver said it was bombed. Ferries run as usual."
    assert [statement.central for statement in find_statements(text, "en")] == [True, True, False, True]
