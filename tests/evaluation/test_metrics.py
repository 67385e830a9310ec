import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, roc_auc_score

from factsieve.evaluation.metrics import measure


def test_scores_match_scikit_learn():
    random = np.random.default_rng(0)
    labels = random.choice([-1, 1], 500, p=[0.7, 0.3])
    p_fake = (0.5 + 0.2 * labels + random.normal(0, 0.25, 500)).clip(0, 1).round(1)
    leanings = np.where(p_fake > 0.5, 1, -1)
    metrics = measure(labels, leanings, leanings, p_fake)
    assert metrics.macro_f1 == pytest.approx(f1_score(labels, leanings, average="macro"))
    assert metrics.f1_fake == pytest.approx(f1_score(labels, leanings))
    assert metrics.auc == pytest.approx(roc_auc_score(labels, p_fake))


def test_definitions():
    metrics = measure(
        labels=np.array([1, 1, -1, -1, -1, 0, 0]),
        leanings=np.array([1, 0, 1, -1, -1, 1, 1]),
        verdicts=np.array([1, 0, 1, -1, 0, 1, 0]),
        p_fake=np.array([0.95, np.nan, 0.95, 0.1, np.nan, 0.9, 0.6]),
    )
    assert (metrics.n, metrics.n_unverifiable, metrics.answered_unverifiable) == (5, 2, 0.5)
    assert (metrics.accuracy, metrics.coverage) == (0.6, 0.6)
    assert (metrics.error_rate, metrics.error_rate_fake, metrics.error_rate_real) == (1 / 3, 0.5, 0)
    assert metrics.real_called_fake == 1 / 3
    assert metrics.ece == pytest.approx((0.9 + 0.1) / 3)


signs = st.sampled_from([-1, 0, 1])


@given(st.lists(st.tuples(signs, signs, signs, st.floats(0, 1) | st.just(np.nan)), max_size=12))
def test_every_metric_is_none_or_inside_its_interval(rows):
    columns = np.array(rows).reshape(-1, 4).T
    metrics = measure(*columns[:3].astype(int), columns[3])
    for name, (low, high) in metrics.intervals.items():
        assert 0 <= low <= getattr(metrics, name) <= high <= 1
