import json
import random

import pytest

from factsieve import evaluate
from factsieve.errors import InputError
from factsieve.evaluation.guard import Emphasis
from factsieve.model import Model
from factsieve.settings import Settings
from factsieve.storage.model_folder import FORMAT_VERSION, checksums, read_arrays, write_arrays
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


def stories(count, seed):
    """Each story has its own mix of names, and any one name turns up under both labels."""
    plot, telling = random.Random(0), random.Random(seed)
    names = ["".join(plot.choices("bdgklmnprstaeiou", k=7)) for _ in range(600)]
    plots = [(plot.sample(names, 12), label) for label in ("fake", "real") * 75]
    return [
        Item(text=" ".join(telling.sample(words, 6)), label=label) for words, label in telling.choices(plots, k=count)
    ]


def test_the_nearest_items_vote_where_that_helps_and_private_ones_never(tmp_path):
    items, unseen = stories(600, 0), stories(300, 1)
    items[0].private = True
    voting, plain = (train(items, tmp_path / str(on), neighbours=on, second_stage=False) for on in (True, False))
    assert evaluate(unseen, model=voting).accuracy > evaluate(unseen, model=plain).accuracy + 0.02
    assert (len(voting.scorer.neighbours.scales), "vote" in voting.summary()) == (599, True)
    assert "vote" not in train(make_items(), tmp_path / "no-gain").summary()


def test_a_time_budget_that_is_too_short_for_an_encoder_keeps_the_screen(tmp_path, caplog):
    caplog.set_level("INFO", "factsieve")
    assert train(make_items(1500, noise=0.3), tmp_path / "m", time_budget=1).card.scorer == "screen"
    assert "no room to try an encoder" in caplog.text


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION))
def test_a_model_of_an_earlier_format_opens(tmp_path, version):
    model, manifest = train(make_items(), tmp_path / "m", method="screen"), tmp_path / "m/model.json"
    guard = read_arrays(tmp_path / "m", "guard")
    del guard["emphasis"]
    write_arrays(tmp_path / "m", "guard", **guard)
    earlier = {"format_version": version, "files": checksums(tmp_path / "m")}
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | earlier))
    assert Model.load(tmp_path / "m").wording().judge(make_items(9)) == model.wording().judge(make_items(9))


@pytest.mark.parametrize(("language", "counts"), [("en", True), ("zh", False)])
def test_the_guard_weighs_everyday_words_only_where_tokens_are_words(tmp_path, language, counts):
    train(make_items(language=language), tmp_path / "m", method="screen")
    assert bool(Emphasis(*read_arrays(tmp_path / "m", "guard")["emphasis"]).everyday_words) == counts


def test_a_folder_that_cannot_be_reached_is_refused_before_the_data_is_read(tmp_path):
    with pytest.raises(OSError, match="too long"):
        train(tmp_path / "missing.csv", tmp_path / ("long" * 100))
