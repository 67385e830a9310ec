import datetime as dt
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factsieve import InputError, Item, audit

WORDS = {
    "en": [f"{start}{end}" for start in "ba ce di fo gu ha je ki lo mu".split() for end in "n r s t l m p d".split()],  # noqa: SIM905
    "zh": [chr(0x4E00 + 7 * number) for number in range(200)],
}


def clean(count=400, *, seed=0, language="en", fake_rate=0.5):
    """Nothing about a row has to do with its label."""
    dice, gap = random.Random(seed), " " if language == "en" else ""
    return [
        Item(
            id=str(dice.randrange(10**9)),
            text=gap.join(dice.choices(WORDS[language], k=dice.randint(30, 60))),
            label="fake" if dice.random() < fake_rate else "real",
            publisher=f"Paper {dice.randrange(12)}",
            url=f"https://site{dice.randrange(12)}.com/story",
            author=f"Writer {dice.randrange(100)}",
            category=dice.choice(["Health", "Sport", None]),
            date=dt.date(2024, 1, 1) + dt.timedelta(dice.randrange(300)),
        )
        for _ in range(count)
    ]


def by_kind(*sources):
    return {finding.kind: finding for finding in audit(*sources).findings}


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(1, 600), st.sampled_from(["en", "zh"]), st.sampled_from([0.1, 0.5, 0.8]))
def test_clean_data_has_no_findings(seed, count, language, fake_rate):
    files = (clean(count, seed=seed + part, language=language, fake_rate=fake_rate) for part in range(2))
    assert audit(*files).findings == []


LEAKS = {
    "publisher": lambda item: {"publisher": f"Daily {item.publisher}"},
    "domain": lambda item: {"url": f"https://edition{item.id}.rumours.com/story"},
    "author": lambda item: {"author": None},
    "category": lambda item: {"category": "奇闻"},
    "date": lambda item: {"date": item.date + dt.timedelta(400)},
    "length": lambda item: {"text": item.text[:80]},
    "id": lambda item: {"id": str(int(item.id) + 10**9)},
}


@pytest.mark.parametrize("fake_rate", [0.5, 0.08])
@pytest.mark.parametrize("kind", LEAKS)
def test_a_field_that_gives_the_label_away_is_the_only_finding(kind, fake_rate):
    items = clean(600, fake_rate=fake_rate)
    leaking = [item.model_copy(update=LEAKS[kind](item)) if item.label == "fake" else item for item in items]
    (finding,) = audit(leaking).findings
    assert finding.kind == kind and finding.examples and finding.advice
    assert finding.figures["accuracy"] > finding.figures["baseline"] and finding.figures["balanced_accuracy"] > 0.9


def test_a_sorted_file_is_found_but_a_file_for_each_label_is_not():
    items = sorted(clean(600, fake_rate=0.25), key=lambda item: item.label)
    assert list(by_kind(items)) == ["order"]
    files = [
        [{"text": item.text, "label": label} for item in items if item.label == label] for label in ("fake", "real")
    ]
    assert not by_kind(*files)


@pytest.mark.parametrize(("language", "phrase"), [("en", "(Wire Desk) -"), ("zh", "网传消息")], ids=["en", "zh"])
def test_a_phrase_that_gives_the_label_away(language, phrase):
    items = clean(language=language)
    for item in items[::2]:
        item.text = f"{phrase} {item.text}" if item.label == "fake" else item.text
    finding = by_kind(items[::2] + items[1::2])["phrase"]
    assert [example.split(":")[0] for example in finding.examples] == [f"“{phrase}”"]
    assert finding.figures["accuracy"] > finding.figures["baseline"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_repeats_and_conflicts_are_counted(language):
    train, test = clean(100, language=language), clean(45, seed=1, language=language)
    test += [item.model_copy(update={"text": f"{item.text.upper()}!!"}) for item in train[:3]]
    test += [item.model_copy(update={"text": f"RT {item.text}"}) for item in train[3:5]]
    train.append(train[10].model_copy(update={"label": "real" if train[10].label == "fake" else "fake"}))
    found = by_kind(train, test)
    assert {kind: finding.figures for kind, finding in found.items()} == {
        "overlap": {"rows": 5, "share": 0.1, "exact": 3, "near": 2},
        "duplicates": {"rows": 1, "share": 1 / 101, "exact": 1, "near": 0},
        "conflicts": {"texts": 1, "rows": 2, "exact": 1, "near": 0},
    }
    assert f"id {train[0].id} in data 1" in found["overlap"].examples[0]


def test_too_few_rows_are_not_called_clean_and_symbols_are_not_copies():
    found = audit([Item(text="🙂", label="real"), Item(text="?!", label="fake")])
    assert not found.findings and "1 fake and 1 real" in found.skipped[0]


@pytest.mark.parametrize("sources", [(), ([],), (["train.csv", "test.csv"],), ("missing.csv",)], ids=str)
def test_bad_input(sources):
    with pytest.raises(InputError):
        audit(*sources)


def test_private_rows_are_counted_but_not_quoted():
    secret = {"author": "Informant Seven", "private": True}
    rows = [
        item.model_copy(update=secret | {"text": f"Informant Seven says so: {item.text}"})
        if item.label == "fake"
        else item
        for item in clean(200)
    ]
    found = audit(rows)
    assert {"author", "phrase"} <= {finding.kind for finding in found.findings}
    assert "informant" not in found.model_dump_json().lower()
    assert "a phrase is found only if" in found.skipped[0]
