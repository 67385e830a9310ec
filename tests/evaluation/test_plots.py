from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factsieve.errors import InputError
from factsieve.evaluation.curves import error_by_coverage
from factsieve.evaluation.plots import calibration_svg, coverage_svg

both_charts = pytest.mark.parametrize("draw", [calibration_svg, coverage_svg], ids=["calibration", "coverage"])


def calibrated(count):
    random = np.random.default_rng(0)
    p_fake = random.random(count)
    return p_fake, random.random(count) < p_fake


@both_charts
@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_any_name_stays_text_and_any_series_is_drawn(draw):
    series = {
        "<script>alert(1)</script>": calibrated(200_000),
        r"_$\frac$ 模型": ([0.9, None], [True, False]),
        "no items": ([], []),
        "no probabilities\x00": ([np.nan], [True]),
    }
    svg = draw(series)
    elements = list(ElementTree.fromstring(svg).iter())
    assert {name.replace("\x00", "\ufffd") for name in series} <= {element.text for element in elements}
    assert svg.startswith("<svg") and len(svg) < 40_000
    assert "<script" not in svg and "<style" not in svg and "style=" not in svg


@both_charts
def test_threads_draw_the_same_chart(draw):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(draw, [{"model": calibrated(100)}] * 3))) == 1


@both_charts
def test_a_series_needs_a_probability_for_each_label(draw):
    for arrays in (([0.5], [True, False]), ([1.5], [True])):
        with pytest.raises(InputError, match="one probability"):
            draw({"model": arrays})


@given(st.lists(st.tuples(st.sampled_from([0, 0.25, 0.5, 0.625, 0.75, 1, np.nan]), st.booleans()), min_size=1))
def test_each_point_of_the_curve_is_what_a_threshold_gives(rows):
    p_fake, is_fake = map(np.array, zip(*rows, strict=True))
    sureness, wrong = np.abs(p_fake - 0.5), (p_fake > 0.5) != is_fake
    answered = [sureness >= level for level in sorted(set(sureness[~np.isnan(sureness)]), reverse=True)]
    coverage, error = error_by_coverage(p_fake, is_fake)
    assert coverage.tolist() == pytest.approx([each.mean() for each in answered])
    assert error.tolist() == pytest.approx([wrong[each].mean() for each in answered])
