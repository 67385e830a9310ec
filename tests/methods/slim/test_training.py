import json
import shutil

import numpy as np
import pytest
import transformers

from factsieve import Checker, InputError, Item, Settings, evaluate, train
from factsieve.model import Model
from factsieve.study import study
from tests.corpus import make_items

QUICK = {"encoder_layers": 1, "epochs": 2}
FRESH = make_items(60, seed=9)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slim") / "model"
    train(make_items(900), folder, method="slim", settings=Settings(view="lead", keep=0.5, **QUICK))
    return folder


def test_it_learns_and_gives_verdicts_within_the_budget(folder):
    report = evaluate(FRESH, model=folder)
    assert (report.method, report.accuracy, report.error_rate) == ("slim", 1, 0)
    assert report.coverage > 0.5


def test_the_folder_is_json_safetensors_and_a_card_and_nothing_is_left_beside_it(folder):
    assert {path.suffix for path in folder.rglob("*") if path.is_file()} == {".json", ".safetensors", ".md"}
    assert list(folder.parent.iterdir()) == [folder]


def test_highlights_are_words_that_the_view_kept_and_that_lean_with_the_verdict(folder):
    item = Item(title="Über 🙂 news", text=FRESH[1].text)
    result = Checker(folder).check(item)
    words = [result.text[each.start : each.end] for each in result.highlights]
    assert words
    assert all(word.isalnum() and word in item.text[: len(item.text) * 2 // 3] for word in words)
    assert (result.leaning, sum(each.weight for each in result.highlights) > 0) == ("fake", True)


def test_an_empty_view_is_unverified(folder):
    result = Checker(folder).check("Hello")
    assert (result.verdict, result.reason, result.leaning) == ("unverified", "nothing_to_check", None)
    assert "keeps no word" in result.explanation


def test_quantised_scores_agree_with_full_precision_wherever_the_folder_is(folder, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "moved")
    ours, theirs = (Model.load(moved, precision).scorer.score(FRESH).log_odds for precision in ("int8", "full"))
    assert np.abs(ours - theirs).max() < 0.05 * np.abs(theirs).max()


def test_a_view_whose_field_is_missing_is_refused_before_training(tmp_path):
    with pytest.raises(InputError, match="needs the item's title"):
        train(make_items(100), tmp_path / "model", method="slim", view="keywords+title")


def test_xlnet_trains_and_runs(tmp_path):
    words = sorted({f"▁{word}" for item in make_items(300) for word in item.text.split()})
    special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    tokenizer = transformers.XLNetTokenizer(vocab=[(piece, -1.0) for piece in special + words])
    transformers.set_seed(0)
    config = transformers.XLNetConfig(vocab_size=len(tokenizer), d_model=32, n_layer=2, n_head=2, d_inner=64)
    transformers.XLNetModel(config).save_pretrained(tmp_path / "xlnet")
    tokenizer.save_pretrained(tmp_path / "xlnet")
    train(make_items(300), tmp_path / "model", method="slim", encoder=str(tmp_path / "xlnet"), epochs=2)
    assert json.loads((tmp_path / "model/encoder/config.json").read_text())["model_type"] == "xlnet"
    assert evaluate(FRESH, model=tmp_path / "model").accuracy > 0.9


def test_a_study_compares_views_and_resumes(tmp_path, caplog):
    options = {"views": ["lead", "title"], "shares": [0.3], "settings": Settings(precision="full", **QUICK)}
    first = study(make_items(200), tmp_path / "study", **options)
    full, lead = first.rows
    assert (full.view, full.accuracy_ratio, lead.name) == ("full", 1, "lead 0.3")
    assert lead.tokens < full.tokens / 2
    assert lead.shannon < full.shannon / 2
    assert first.recommended.accuracy_ratio >= 0.97
    assert "Leaving out 'title'" in caplog.text
    assert {"study.md", "accuracy.png", "information.png"} <= {path.name for path in (tmp_path / "study").iterdir()}
    assert study(make_items(200), tmp_path / "study", **options) == first  # timings too, so nothing ran again
