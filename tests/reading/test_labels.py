import pytest

from factsieve.errors import InputError
from factsieve.reading import Columns, load_entries, load_labelled, read_items


def rows(values, column="label"):
    return [{"text": f"Item {number}", column: value} for number, value in enumerate(values)]


@pytest.mark.parametrize(
    ("values", "fake_label", "expected"),
    [
        (
            ["FAKE", " Real ", "ｆａｋｅ", "satire", "", "NaN"],
            None,
            ["fake", "real", "fake", None, None, None],
        ),
        (["谣言", "非谣言"], None, ["fake", "real"]),
        (["Fake", "True"], None, ["fake", "real"]),
        ([1, 0, 1.0, float("nan")], "1", ["fake", "real", "fake", None]),
        ([1, 0], "0", ["real", "fake"]),
        ([True, False], "true", ["fake", "real"]),
        ([True, False], "False", ["real", "fake"]),
        ([0, 0], "1", ["real", "real"]),
        (["fake", "real"], "1", ["fake", "real"]),
        (["junk", "fine"], "junk", ["fake", "real"]),
        (["false", "half-true"], "false", ["fake", None]),
        (["false", "barely-true", "half-true", "true"], "false,barely-true", ["fake", "fake", None, "real"]),
    ],
)
def test_what_labels_mean(values, fake_label, expected):
    assert [item.label for item in load_labelled(rows(values), Columns(fake_label=fake_label))] == expected


@pytest.mark.parametrize(
    ("values", "fake_label", "message"),
    [
        ([0, 1], None, "'0', '1'.*--fake-label"),
        ([True, False], None, "'false', 'true'.*--fake-label"),
        (["junk", "fine"], None, "'fine', 'junk'.*--fake-label"),
        ([0, 1], "2", "None is '2'"),
        ([0, 1, 2], "1", "which means real"),
    ],
)
def test_codes_are_never_guessed(values, fake_label, message):
    with pytest.raises(InputError, match=message):
        load_labelled(rows(values), Columns(fake_label=fake_label))


def test_ratings_of_fact_checks_are_words():
    ratings = ["False", "True", "Half true", "Pants on Fire!", "Four Pinocchios", None]
    cases = load_entries(rows(ratings, "Verdict"), Columns(), "case")
    assert [case.label for case in cases] == ["fake", "real", None, "fake", None, None]
    assert [case.rating for case in cases] == ratings


@pytest.mark.parametrize(("column", "values"), [("label", [True, False]), ("rating", [0, 1])])
def test_codes_are_not_guessed_for_cases_either(column, values):
    with pytest.raises(InputError, match="--fake-label"):
        load_entries(rows(values, column), Columns(), "case")


def test_labels_are_not_looked_at_unless_needed(write):
    path = write("a.csv", "text,class,target\na,0,1\nb,1,0\n")
    for items in (list(read_items(path)), load_entries(path, Columns(), "evidence")):
        assert [(item.label, item.rating) for item in items] == [(None, None)] * 2


def test_training_needs_a_label_column(write):
    with pytest.raises(InputError, match=r"'text', 'mood'.*--label-column"):
        load_labelled(write("a.csv", "text,mood\na,fake\n"), Columns())
