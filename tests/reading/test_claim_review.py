import datetime as dt
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factsieve import Columns, InputError, Item, read_items
from factsieve.reading import load_entries
from factsieve.reading.claim_review import as_claim_review, review_rows
from tests.sites import article

CASE = Item(
    text="The dam is about to burst.",
    title="No, it is not",
    label="fake",
    rating="False",
    url="https://checks.example/dam",
    publisher="Checks",
    author="A post",
    date=dt.date(2024, 3, 5),
)
REVIEW = as_claim_review(CASE)
GOOGLE = {
    "text": CASE.text,
    "claimant": "A post",
    "claimReview": [
        {
            "publisher": {"name": "Checks"},
            "url": CASE.url,
            "title": CASE.title,
            "reviewDate": "2024-03-05T00:00:00Z",
            "textualRating": "False",
        }
    ],
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", REVIEW),
        ("a.jsonld", [REVIEW]),
        ("a.jsonl", REVIEW),
        ("a.json", {"@graph": [{"@type": "WebPage", "name": "A page"}, REVIEW]}),
        ("a.json", {"@type": "DataFeed", "dataFeedElement": [{"item": [REVIEW]}, {"item": None}]}),
        ("a.json", {"claims": [GOOGLE], "nextPageToken": "x"}),
        ("a.html", article("Our verdict.", head=f'<script type="application/ld+json">{json.dumps(REVIEW)}</script>')),
    ],
    ids=range(7),
)
def test_every_wrapping_gives_the_same_case(write, name, content):
    path = write(name, content if isinstance(content, str) else json.dumps(content))
    assert load_entries(path, Columns(), "case") == [CASE]


@pytest.mark.parametrize(
    ("rating", "label", "shown"),
    [
        ("Falso.", "fake", "Falso."),
        ([{"alternateName": [{"@value": "Vrai"}]}], "real", "Vrai"),
        ({"alternateName": "FALSE: the photo is older"}, "fake", "FALSE: the photo is older"),
        ({"alternateName": "False", "ratingValue": 5, "bestRating": 5, "worstRating": 1}, "fake", "False"),
        (
            {"alternateName": "Missing context", "ratingValue": 1, "bestRating": 5, "worstRating": 1},
            None,
            "Missing context",
        ),
        ({"alternateName": "False context"}, None, "False context"),
        ({"alternateName": "True. But not any more"}, None, "True. But not any more"),
        (
            {"ratingValue": "5", "bestRating": "1", "worstRating": "5"},
            "fake",
            "5 on a scale from 5 (false) to 1 (true)",
        ),
        ({"ratingValue": 3, "bestRating": 5, "worstRating": 1}, None, "3 on a scale from 1 (false) to 5 (true)"),
        ({"ratingValue": -1, "bestRating": -1, "worstRating": -1}, None, None),
    ],
)
def test_words_outrank_numbers_and_a_mixed_rating_stays_as_written(write, rating, label, shown):
    (case,) = load_entries(write("a.json", json.dumps(REVIEW | {"reviewRating": rating})), Columns(), "case")
    assert (case.label, case.rating) == (label, shown)


def test_a_checked_claim_is_never_evidence_and_is_checked_without_its_headline(write):
    path = write("a.json", json.dumps(REVIEW))
    with pytest.raises(InputError, match="as cases"):
        load_entries(path, Columns(), "evidence")
    assert next(read_items(path)).content == CASE.text


@given(st.sampled_from([("fake", "1"), ("fake", None), ("real", "Correct"), ("real", "0"), (None, "Half true")]))
def test_a_label_survives_the_way_out_and_back(pair):
    (row,) = review_rows(as_claim_review(Item(text="A claim.", label=pair[0], rating=pair[1])))
    assert row["label"] == pair[0] and row["rating"]


KEYS = st.sampled_from([*REVIEW, *REVIEW["reviewRating"], "claimReview", "@value"])
LEAVES = st.none() | st.integers() | st.sampled_from(["ClaimReview", "False", "1"])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)))
def test_any_shape_gives_rows_of_text(document):
    rows = review_rows({"@type": "ClaimReview"} | document if isinstance(document, dict) else document)
    assert all(value is None or isinstance(value, str) for row in rows for value in row.values())
