"""A study's two pictures."""

from pathlib import Path

from matplotlib.figure import Figure

from factsieve.storage.atomic import staged_file
from factsieve.study.summary import GOOD_ENOUGH, Study

_MARKERS = "osD^vP*X<>"


def draw(study: Study, folder: Path) -> None:
    for name, figure in (("information.png", _information(study)), ("accuracy.png", _accuracy(study))):
        with staged_file(folder / name) as staged:
            figure.savefig(staged, format="png", dpi=130)


def _information(study: Study) -> Figure:
    figure = Figure((9, 1.2 + 0.3 * len(study.rows)), layout="constrained")
    rows = study.rows[::-1]
    titles = {"tokens": "Mean tokens, before the length limit", "shannon": "Mean normalised Shannon score"}
    for axes, (field, title) in zip(figure.subplots(1, 2, sharey=True), titles.items(), strict=True):
        axes.barh([row.name for row in rows], [getattr(row, field) for row in rows])
        axes.set_title(title)
    return figure


def _accuracy(study: Study) -> Figure:
    figure = Figure((11, 4.5), layout="constrained")
    by_share, by_speed = figure.subplots(1, 2, sharey=True)
    for number, view in enumerate(dict.fromkeys(row.view for row in study.rows)):
        rows = [row for row in study.rows if row.view == view]
        ratios, style = [row.accuracy_ratio for row in rows], f"C{number % 10}{_MARKERS[number % 10]}-"
        by_speed.plot([row.items_per_second for row in rows], ratios, style, label=view)
        if rows[0].keep is not None:
            by_share.plot([row.keep for row in rows], ratios, style)
    for axes in (by_share, by_speed):
        axes.axhline(GOOD_ENOUGH, color="grey", linestyle=":")
    by_share.set(xlabel="Share of words kept", ylabel="Accuracy as a ratio of full")
    by_speed.set(xlabel="Items a second, extraction included", xscale="log")
    figure.legend(loc="outside right upper")
    return figure
