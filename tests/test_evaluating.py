import subprocess
import sys

import pytest

from factsieve.errors import InputError
from factsieve.evaluating import evaluate
from factsieve.training import train
from factsieve.types import Item
from tests.corpus import make_items


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    train(make_items(), path)
    return path


def test_report_on_fresh_repeated_and_unlabelled_items(folder, caplog):
    items = [*make_items(100, seed=1), *make_items(4), Item(text="Wer hat das gesagt?")]
    report = evaluate(items, model=folder)
    assert (report.n, report.n_unverifiable, report.repeats_of_training) == (104, 1, 4)
    assert (report.accuracy, report.error_rate, report.answered_unverifiable) == (1, 0, 0)
    assert report.intervals["coverage"][0] < report.coverage < report.intervals["coverage"][1]
    assert (report.model, report.method, report.llm_calls_per_item) == (str(folder), "auto", 0)
    assert "4 of 105 test items repeat" in caplog.text


def test_limit_samples_a_sorted_file_and_repeats(folder):
    items = sorted(make_items(200, seed=1, noise=0.2), key=lambda item: item.label)
    first, second = (evaluate(items, model=folder, limit=40) for _ in range(2))
    assert first.n == 40
    assert first.auc == second.auc is not None


def test_undefined_metrics_are_null(folder):
    report = evaluate(make_items(20, language="zh")[1::2], model=folder)
    assert (report.auc, report.error_rate, report.real_called_fake) == (None, None, None)


def test_the_home_is_ignored(folder, home):
    home.mkdir()
    (home / "factsieve.toml").write_text("max_error = 0.0001")
    assert evaluate(make_items(40, seed=1), model=folder).coverage > 0.5


def test_bad_input(folder):
    with pytest.raises(InputError, match="nothing to evaluate"):
        evaluate(make_items(4))
    with pytest.raises(InputError, match="label"):
        evaluate([Item(text="No label")], model=folder)
    with pytest.raises(InputError, match="limit"):
        evaluate(make_items(4), model=folder, limit=0)


def test_checking_with_a_screen_imports_no_heavy_library(folder):
    program = (
        "import sys; from factsieve.checker import Checker; "
        "Checker(model=sys.argv[1], library=False).check('A miracle cure!'); "
        "print([name for name in ('torch', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program, folder], text=True).strip() == "[]"
