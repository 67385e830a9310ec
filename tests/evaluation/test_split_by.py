import datetime as dt
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factsieve.errors import InputError
from factsieve.evaluation.splitting import plan_splits, set_aside
from factsieve.training import train
from tests.corpus import make_items

START = dt.date(2024, 1, 1)
either_rule = pytest.mark.parametrize("by", ["publisher", "date"])


def sourced(count=200, *, seed=0, publishers=6, days=40, first_day=0, name="Paper"):
    """Each publisher has one label, as in data that is labelled by source."""
    choose = random.Random(seed).randrange
    return [
        item.model_copy(
            update={
                "publisher": f"{name} {item.label} {choose(publishers)}",
                "date": START + dt.timedelta(first_day + choose(days)),
            }
        )
        for item in make_items(count, seed=seed)
    ]


def changed(items, **fields):
    return [item.model_copy(update=fields) for item in items]


def assert_apart(learn, held_out, by):
    learned, held = {getattr(item, by) for item in learn} - {None}, {getattr(item, by) for item in held_out}
    assert None not in held and not learned & held
    assert by == "publisher" or not held or max(learned) < min(held)
    assert not {item.text for item in learn} & {item.text for item in held_out}


@either_rule
@settings(max_examples=20)
@given(seed=st.integers(0, 1000), publishers=st.integers(3, 30), days=st.integers(3, 90), with_val=st.booleans())
def test_nothing_held_out_breaks_the_rule(by, seed, publishers, days, with_val):
    items = sourced(seed=seed, publishers=publishers, days=days)
    items += changed(items[:10], publisher="Wire", date=START) + changed(items[10:20], publisher=None, date=None)
    val = sourced(40, seed=seed + 1) + sourced(40, seed=seed + 2, first_day=100, name="Other") if with_val else []

    splits, every_fold = (plan_splits(items, val, seed, by, every_fold=every) for every in (False, True))
    for split in (*splits, *every_fold):
        assert_apart(*split, by)
    kept_from = Counter(key for learn, _ in every_fold for key in {*map(id, items)} - {*map(id, learn)})
    assert kept_from == Counter(map(id, items))

    learn, tune, held_out = set_aside(items, val, 0.2, seed, by)
    assert_apart(learn, tune, by)
    assert_apart(learn + tune, held_out, by)
    assert held_out == [*splits[0].held_out, *splits[1].held_out]


def test_a_domain_stands_in_for_a_missing_publisher():
    items = sourced()
    truth = {item.id: item.publisher for item in items}
    for row, item in enumerate(items):
        item.url = f"https://edition{row}.{item.publisher.replace(' ', '-')}.com/{row}"
        item.publisher = [None, item.publisher, item.publisher.upper()][row % 3]
    for learn, held_out in plan_splits(items, [], 0, "publisher")[1:]:
        assert held_out and not {truth[item.id] for item in learn} & {truth[item.id] for item in held_out}


@either_rule
def test_the_card_notes_the_split_and_validation_rows_that_break_it(by, tmp_path, caplog):
    val = sourced(30, seed=1) + sourced(20, seed=2, first_day=100, name="Other")
    train(sourced(), tmp_path / "model", val=val, method="screen", split_by=by)
    card = (tmp_path / "model/README.md").read_text()
    assert f"Split by {by}" in card and "30 of 50 validation rows cannot calibrate" in card
    assert caplog.text.count("30 of 50 validation rows cannot calibrate") == 1


@pytest.mark.parametrize(
    ("by", "items", "message"),
    [
        ("publisher", make_items(40), "no training row has one.*publisher or url"),
        ("date", sourced(10) + make_items(40, seed=1), "40 of the rows lack one"),
        ("publisher", sourced(publishers=2), "fake has 2 and real has 2"),
        ("date", sourced(days=2), "3 different dates, and the rows have 2"),
        ("date", sourced()[::2] + sourced(first_day=100)[1::2], "would lack fake or real rows"),
    ],
    ids=["no column", "mostly empty", "two publishers", "two days", "labels in turn"],
)
def test_data_that_cannot_be_split_is_refused(by, items, message, tmp_path):
    with pytest.raises(InputError, match=f"Cannot split by {by}: .*{message}"):
        train(items, tmp_path / "model", method="screen", split_by=by)
