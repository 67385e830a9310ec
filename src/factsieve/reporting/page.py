"""One self-contained page that compares reports."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from factsieve.errors import InputError
from factsieve.evaluation import plots
from factsieve.evaluation.report import Details, Metrics, Report
from factsieve.evaluation.svg import style_of
from factsieve.reporting.destination import check_report_folder
from factsieve.reporting.rows import cell, sections
from factsieve.storage.atomic import staged_file
from factsieve.text.printable import one_line

_LONGEST_NAME = 56


class _Entry(NamedTuple):
    name: str
    colour: str
    report: Report
    details: Details


def write_report(reports: Report | Iterable[Report], folder: str | PathLike[str], *, force: bool = False) -> Path:
    """Write `index.html` in `folder`, and return its path. The reports come from `evaluate(…, details=True)`."""
    entries = _entries([reports] if isinstance(reports, Report) else list(reports))
    page = check_report_folder(Path(folder), [path for each in entries for path in each.details.inputs], force=force)
    html = _render(entries)
    with staged_file(page) as staged:
        staged.write_text(html, encoding="utf-8")
    return page


def _entries(reports: Sequence[Report]) -> list[_Entry]:
    details = [report.details for report in reports if isinstance(report, Report) and report.details]
    if not reports or len(details) < len(reports):
        raise InputError("A page takes one or more reports, each from evaluate(…, details=True).")
    return [
        _Entry(name, style_of(number)["color"], reports[number], details[number])
        for number, name in enumerate(_names(reports))
    ]


def _names(reports: Sequence[Report]) -> list[str]:
    """Each folder's own name, with its parent's where two share one, and numbered if they still do."""
    paths = [Path(report.model or "no model") for report in reports]
    shared = Counter(path.name for path in set(paths))
    names = [one_line(str(Path(*path.parts[-2 if shared[path.name] > 1 else -1 :])), _LONGEST_NAME) for path in paths]
    return [f"{name} #{number}" if names.count(name) > 1 else name for number, name in enumerate(names, start=1)]


def _render(entries: Sequence[_Entry]) -> str:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("factsieve.reporting", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("page.html.jinja").render(
        entries=entries,
        tests=list(
            dict.fromkeys((one_line(each.details.test or "", _LONGEST_NAME), each.report.n) for each in entries)
        ),
        same_items=len({each.details.items for each in entries}) == 1,
        today=dt.date.today(),
        sections=sections([entry.report for entry in entries]),
        cell=cell,
        charts=_charts(entries),
        by_route=_grouped(entries, "by_route"),
        by_category=_grouped(entries, "by_category"),
        by_length=_grouped(entries, "by_length"),
    )


def _charts(entries: Sequence[_Entry]) -> dict[str, str]:
    series = {entry.name: (entry.details.p_fake, entry.details.is_fake) for entry in entries}
    marks = {
        name: (report.coverage, report.error_rate)
        for name, _, report, _ in entries
        if report.coverage and report.error_rate is not None
    }
    return {
        "calibration": plots.calibration_svg(series),
        "coverage": plots.coverage_svg(series, marks),
        "cost": plots.cost_svg({entry.name: _priced(entry.report) for entry in entries}),
    }


def _priced(report: Report) -> plots.Priced | None:
    if report.accuracy is None or not report.items_per_second:
        return None
    return plots.Priced(1000 / report.items_per_second, report.accuracy, report.intervals["accuracy"])


def _grouped(entries: Sequence[_Entry], field: str) -> dict[str, list[tuple[_Entry, Metrics]]]:
    groups: dict[str, list[tuple[_Entry, Metrics]]] = {}
    for entry in entries:
        for name, metrics in getattr(entry.details, field).items():
            groups.setdefault(name, []).append((entry, metrics))
    return groups
