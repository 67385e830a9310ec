import pytest

from factsieve.errors import InputError
from factsieve.model import Model
from factsieve.settings import Settings
from factsieve.training import train
from factsieve.types import Item
from tests.corpus import make_items, write_items


def test_a_sorted_file_trains_repeatably_and_loads_back(tmp_path):
    source = write_items(tmp_path / "sorted.jsonl", sorted(make_items(), key=lambda item: item.label))
    model, unseen = train(source, tmp_path / "one"), make_items(50, seed=1)
    results = model.wording().judge(unseen)
    assert {"fake", "real"} <= {result.verdict for result in results}
    assert Model.load(tmp_path / "one").wording().judge(unseen) == results
    assert train(source, tmp_path / "two").id == model.id
    assert model.evidence_calibration() is None


def test_settings_are_kept_as_the_models_defaults(tmp_path):
    train(make_items(100), tmp_path / "m", method="screen", settings=Settings(fake_rate=0.2), max_error=0.1)
    model = Model.load(tmp_path / "m")
    calibration = model.wording().calibration
    assert (model.method, calibration.max_error, calibration.fake_rate) == ("screen", 0.1, 0.2)
    assert "fake rate of 20%" in model.summary()


def test_little_data_gives_no_verdicts_and_says_so(tmp_path, caplog):
    results = train(make_items(30), tmp_path / "m").wording().judge(make_items(20, seed=1))
    assert {result.verdict for result in results} == {"unverified"}
    assert "Too little data" in caplog.text


def test_repeated_rows_with_meaningless_labels_earn_no_verdicts(tmp_path):
    model = train(make_items(150, noise=0.5) * 4, tmp_path / "m")
    assert model.card.held_out.coverage == 0


def test_a_harder_validation_file_sets_the_thresholds_alone(tmp_path, caplog):
    model = train(make_items(), tmp_path / "m", val=make_items(100, seed=1, noise=0.25))
    assert "harder" in caplog.text
    assert model.card.held_out.coverage == 0


def test_repeats_are_counted_up_to_case_and_punctuation(tmp_path):
    items = make_items(40)
    model = train(items, tmp_path / "m")
    assert model.count_repeats([Item(text=items[0].text.upper() + "!!"), Item(text="Something new")]) == 1


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        (make_items(40)[::2], {}, "labelled real"),
        (make_items(6), {}, "Too few rows"),
        (make_items(2) * 50, {}, "Too few rows"),
        ([Item(text="No label here")], {}, "No training row"),
        (make_items(40), {"method": "magic"}, "Cannot train"),
        (make_items(40), {"max_eror": 0.1}, "Unknown setting"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, items, options, message):
    with pytest.raises(InputError, match=message):
        train(items, tmp_path / "m", **options)
    assert not (tmp_path / "m").exists()
