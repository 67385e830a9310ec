"""Charts of one or more named series, as SVG text. Any thread may call these."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from factsieve.errors import InputError
from factsieve.evaluation.curves import calibration_bins, error_by_coverage
from factsieve.evaluation.svg import INK, chart, style_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Series = Mapping[str, tuple[ArrayLike, ArrayLike]]
"""By name: each item's `p_fake` (NaN or None where it has none), and whether it is fake."""

_MOST_POINTS = 200
# Among fewer items than this, one mistake is a spike that would set the scale.
_FEWEST_ANSWERED = 20
# A line through bins of a few items would zigzag.
_FEWEST_ON_A_LINE = 10
_SHARES = (-0.02, 1.02)


class Priced(NamedTuple):
    milliseconds: float
    accuracy: float
    interval: tuple[float, float]


def calibration_svg(series: Series) -> str:
    """The share that is fake against the mean `p_fake`, in ten bins. A larger mark holds more items."""
    binned = [calibration_bins(*arrays) for arrays in _arrays(series)]

    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color=INK, alpha=0.4, linewidth=0.8)
        for number, bins in enumerate(binned):
            style, points = style_of(number), (bins.mean_p_fake, bins.share_fake)
            areas = 10 + 150 * bins.sizes / max(1, int(bins.sizes.sum()))
            axes.plot(*(along[bins.sizes >= _FEWEST_ON_A_LINE] for along in points), **style, markersize=0)
            axes.scatter(*points, areas, color=style["color"], marker=style["marker"], clip_on=False)
        axes.set(xlabel="Stated probability of fake", ylabel="Share that is fake", xlim=_SHARES, ylim=_SHARES)
        _in_percent(axes, "x", "y")

    return chart("Calibration", list(series), draw)


def coverage_svg(series: Series, marks: Mapping[str, tuple[float, float]] | None = None) -> str:
    """The error rate as ever less sure items are answered. `marks` adds a series' actual coverage and error rate."""
    curves = [_thinned(*error_by_coverage(*arrays), len(arrays[0])) for arrays in _arrays(series)]

    def draw(axes: Axes) -> None:
        for number, (name, (coverage, error)) in enumerate(zip(series, curves, strict=True)):
            style = style_of(number)
            axes.plot(coverage, error, **style, markersize=0 if len(coverage) > 1 else 4)
            if marks and name in marks:
                axes.plot(*marks[name], **style, markersize=8, markeredgecolor=INK, zorder=3, clip_on=False)
        top = max(0.05, axes.get_ylim()[1])
        axes.set(xlabel="Coverage: share answered, surest first", ylabel="Error rate of those answered")
        axes.set(xlim=_SHARES, ylim=(-0.02 * top, top))
        _in_percent(axes, "x", "y")

    return chart("Error against coverage", list(series), draw)


def cost_svg(points: Mapping[str, Priced | None]) -> str:
    """Accuracy, with its interval, against the time that an item takes."""
    times = [point.milliseconds for point in points.values() if point] or [1.0]

    def draw(axes: Axes) -> None:
        for number, point in enumerate(points.values()):
            if point:
                style = style_of(number)
                axes.vlines(point.milliseconds, *point.interval, color=style["color"], linewidth=1.2)
                axes.plot(point.milliseconds, point.accuracy, **style, markersize=8)
        axes.set(xlabel="Milliseconds an item", ylabel="Accuracy of the leaning", xscale="log")
        axes.set(xlim=(min(times) / 10, max(times) * 10))
        axes.minorticks_off()
        axes.xaxis.set_major_formatter("{x:,g}")
        _in_percent(axes, "y")

    return chart("Accuracy against cost", list(points), draw)


def _arrays(series: Series) -> list[tuple[NDArray[np.float64], NDArray[np.bool_]]]:
    arrays = [(np.asarray(p_fake, np.float64), np.asarray(is_fake, np.bool_)) for p_fake, is_fake in series.values()]
    for name, (p_fake, is_fake) in zip(series, arrays, strict=True):
        if p_fake.ndim != 1 or p_fake.shape != is_fake.shape or np.any((p_fake < 0) | (p_fake > 1)):
            raise InputError(f"The series {name!r} needs one probability from 0 to 1 for each label.")
    return arrays


def _thinned(
    coverage: NDArray[np.float64], error: NDArray[np.float64], items: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A curve of a million items takes no more room than one of a few hundred."""
    if not len(coverage):
        return coverage, error
    start = min(_FEWEST_ANSWERED / items, coverage[-1] / 2)
    kept = np.unique(np.searchsorted(coverage, np.linspace(start, coverage[-1], _MOST_POINTS)))
    return coverage[kept], error[kept]


def _in_percent(axes: Axes, *names: str) -> None:
    for name in names:
        getattr(axes, f"{name}axis").set_major_formatter(lambda share, _: f"{round(share * 100, 3) + 0:g}%")
