import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import norm

from factsieve.evaluation.calibration import Calibration, HeldOut, fewest_verdicts

GAP = 1.4


def held_out(scores, is_fake):
    is_fake = np.array(is_fake, bool)
    return HeldOut(np.array(scores, float), is_fake, np.ones_like(is_fake), (is_fake.sum() + 1) / (len(is_fake) + 2))


def draw(random, count):
    """Scores are normal around +GAP for fakes and -GAP for real items, so true error rates have a formula."""
    is_fake = random.random(count) < 0.5
    return held_out(random.normal(np.where(is_fake, GAP, -GAP)), is_fake)


def true_error(threshold, rate):
    wrong, right = (1 - rate) * norm.sf(threshold + GAP), rate * norm.sf(threshold - GAP)
    return wrong / (wrong + right)


@pytest.mark.parametrize(("count", "fake_rate"), [(600, None), (3000, None), (3000, 0.2), (2000, 0.7)])
def test_the_bound_fails_in_at_most_a_tenth_of_samples(count, fake_rate):
    random, rate = np.random.default_rng(0), fake_rate or 0.5
    fits = [Calibration.fit(draw(random, count), 0.05, fake_rate) for _ in range(300)]
    fake_errors = [true_error(fit.fake_threshold, rate) for fit in fits if fit.fake_threshold is not None]
    real_errors = [true_error(-fit.real_threshold, 1 - rate) for fit in fits if fit.real_threshold is not None]
    for errors in (fake_errors, real_errors):
        assert len(errors) > 30
        # A tenth, plus two standard errors of the simulation.
        assert np.sum(np.array(errors) > 0.05) / len(fits) <= 0.135


def test_plenty_of_data_uses_most_of_the_budget():
    calibration = Calibration.fit(draw(np.random.default_rng(0), 50_000), 0.05)
    assert 0.04 < true_error(calibration.fake_threshold, 0.5) < 0.053


@pytest.mark.parametrize("fake_rate", [None, 0.05])
def test_probabilities_match_the_truth(fake_rate):
    calibration = Calibration.fit(draw(np.random.default_rng(1), 20_000), 0.05, fake_rate)
    scores = np.linspace(-3, 3, 13)
    assert calibration.probability(scores) == pytest.approx(expit(2 * GAP * scores + logit(fake_rate or 0.5)), abs=0.02)


@pytest.mark.parametrize(("spare", "expected"), [(-1, [0, 0]), (0, [1, -1])])
def test_verdicts_begin_when_there_is_just_enough_data(spare, expected):
    each = fewest_verdicts(0.05) + spare
    calibration = Calibration.fit(held_out([2] * each + [-2] * each, [True] * each + [False] * each), 0.05)
    assert calibration.decide([2, -2]).tolist() == expected


def test_a_few_confident_mistakes_do_not_silence_a_good_model():
    scores = np.linspace(-5, 5, 4000)
    is_fake = scores > 0
    is_fake[-6:] = False
    assert Calibration.fit(held_out(scores, is_fake), 0.05).decide([1.0]) == [1]


def test_keep_sign_never_flips_a_score():
    scores = np.linspace(-1, 1, 2000)
    sample = held_out(scores, scores > -0.5)
    assert Calibration.fit(sample, 0.05).decide([-0.2]) == [1]
    assert Calibration.fit(sample, 0.05, keep_sign=True).decide([-0.2, 0.2]).tolist() == [0, 1]


@given(
    st.lists(st.tuples(st.floats(-50, 50), st.booleans()), max_size=80),
    st.floats(0.001, 0.499),
    st.none() | st.floats(1e-6, 1 - 1e-6),
)
def test_verdicts_agree_with_probabilities(rows, max_error, fake_rate):
    scores = np.array([score for score, _ in rows])
    calibration = Calibration.fit(held_out(scores, [fake for _, fake in rows]), max_error, fake_rate)
    grid = np.sort(np.concatenate([scores, np.linspace(-60, 60, 41)]))
    p_fake, decisions = calibration.probability(grid), calibration.decide(grid)
    assert (np.diff(p_fake) >= 0).all()
    assert (p_fake[decisions > 0] > 0.5).all()
    assert (p_fake[decisions < 0] <= 0.5).all()
