import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factsieve import InputError, Item, Settings
from factsieve.methods.slim.information import shannon_score
from factsieve.methods.slim.keywords import pick
from factsieve.methods.slim.views import Extractor, View
from factsieve.text.sentences import Span

ITEM = Item(
    title="Bridge reopens",
    author="The Echo desk",
    text="The old harbour bridge in Marlow Bay finally reopened after very costly repairs, and happy drivers "
    "thanked Ines Okafor for it.",
)
CHINESE = Item(text="北京的新大桥终于开通了，漂亮的桥面非常宽，司机们都很高兴。")


def extract(item, view, **settings):
    return Extractor(View.from_settings(Settings(view=view, **settings))).extract(item)


def algorithm_1(document, words, count):
    """The paper's pseudocode, line by line."""

    def sim(one, other):
        return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other)))

    result, collected = [], [at for at, word in enumerate(words) if sim(word, document) > 0]
    while len(result) < count and collected:
        best = max(
            collected,
            key=lambda i: (
                0.5 * sim(document, words[i]) - 0.5 * max((sim(words[i], words[j]) for j in result), default=0)
            ),
        )
        result.append(best)
        collected.remove(best)
    return result


@given(st.integers(0, 2**32 - 1), st.integers(1, 30), st.integers(0, 35))
def test_mmr_picks_what_the_papers_algorithm_picks(seed, size, count):
    vectors = np.random.default_rng(seed).normal(size=(size + 1, 6))
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert pick(unit[0], unit[1:], count) == algorithm_1(vectors[0], vectors[1:], count)


def test_mmr_breaks_ties_in_text_order_also_among_thousands_of_words():
    words = np.tile(np.eye(2), (1500, 1))
    assert pick(np.array([0.8, 0.6]), words, 4) == [0, 1, 2, 4]


@pytest.mark.parametrize(
    ("view", "keep", "text"),
    [
        ("full", 0.1, ITEM.text),
        ("lead", 0.2, "The old harbour bridge"),
        ("pos", 1, "old finally very costly happy"),
        ("pos", 0.1, "old finally"),
        ("ner", 0.1, "Marlow Bay Ines Okafor"),
        ("NER + author+title", 0.1, "Bridge reopens The Echo desk Marlow Bay Ines Okafor"),
    ],
)
def test_english_views(view, keep, text):
    assert extract(ITEM, view, keep=keep).text == text


@pytest.mark.parametrize("vectors", ["static", "contextual"])
def test_keywords_are_a_share_of_the_running_words(vectors):
    words = extract(ITEM, "keywords", keep=0.25, keyword_vectors=vectors).text.split()
    assert len(set(words)) == 5
    assert all(word in ITEM.text and word not in ("The", "and", "for") for word in words)


def test_chinese_views():
    assert extract(Item(text="李明在北京工作。"), "ner").text == "李明 北京"
    assert {"漂亮", "非常"} <= set(extract(CHINESE, "pos", keep=1).text.split())
    keywords = extract(CHINESE, "keywords", keep=0.2).text.split()
    assert len(keywords) == 3
    assert all(word in CHINESE.text for word in keywords)


def test_a_view_says_what_it_cannot_serve():
    spanish = Item(text="El puente viejo de la ciudad está cerrado desde el lunes.")
    assert "not Spanish" in extract(spanish, "pos").why_empty
    assert "needs the item's title" in extract(spanish, "title").why_empty
    with pytest.raises(InputError, match="no view 'nouns'"):
        extract(spanish, "nouns")


def test_every_extracted_word_maps_back_to_its_place():
    found = extract(ITEM, "title+keywords+ner", keep=0.5)
    at = 0
    for word in found.text.split():
        assert found.origin(Span(at, at + len(word))).of(ITEM.content) == word
        at += len(word) + 1


def test_shannon_score_sums_the_surprise_of_distinct_words():
    assert shannon_score("a A b unseen", "a a b c") == pytest.approx(math.log2(2) + 2 * math.log2(4))
