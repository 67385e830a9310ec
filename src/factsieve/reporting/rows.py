"""The rows of the table that compares reports, in a terminal or on a page."""

from collections.abc import Sequence
from typing import NamedTuple

from factsieve.evaluation.report import Metrics, Report

# An indented heading belongs to the one above it.
_SECTIONS = {
    "Verdicts": {
        "n": "Items labelled fake or real",
        "coverage": "Coverage: given a verdict",
        "error_rate": "Error rate of those verdicts",
        "error_rate_fake": "  of fake verdicts",
        "error_rate_real": "  of real verdicts",
        "real_called_fake": "Real items called fake",
    },
    "Leanings and probabilities": {
        "accuracy": "Accuracy of the leaning",
        "macro_f1": "Macro-F1",
        "f1_fake": "  F1 on fake",
        "f1_real": "  F1 on real",
        "auc": "AUC",
        "ece": "Calibration error (ECE)",
    },
    "The run": {
        "n_unverifiable": "Items labelled neither",
        "answered_unverifiable": "  given a verdict",
        "repeats_of_training": "Repeats of training items",
        "errors": "Failed checks",
        "llm_calls_per_item": "LLM calls an item",
        "items_per_second": "Items a second",
    },
}
_SHARE = ".1%"
_OTHER_FORMS = {
    **dict.fromkeys(("n", "n_unverifiable", "repeats_of_training", "errors"), ","),
    **dict.fromkeys(("macro_f1", "f1_fake", "f1_real", "auc", "ece"), ".3f"),
    "llm_calls_per_item": ".2f",
    "items_per_second": ",.1f",
}


class Cell(NamedTuple):
    value: str
    interval: str = ""


def cell(metrics: Metrics, name: str) -> Cell:
    if (value := getattr(metrics, name)) is None:
        return Cell("n/a")
    form, interval = _OTHER_FORMS.get(name, _SHARE), metrics.intervals.get(name)
    return Cell(f"{value:{form}}", f"{interval[0]:{form}} to {interval[1]:{form}}" if interval else "")


def sections(reports: Sequence[Report]) -> dict[str, dict[str, list[Cell]]]:
    """By section and then by heading, a cell for each report. No section is empty."""
    table = {
        title: {heading: [cell(report, name) for report in reports] for name, heading in headings.items()}
        for title, headings in _SECTIONS.items()
    }
    optional = {"Routes": _routes, "Patterns": _patterns, "Stress": _stress, "Explanations": _explanations}
    for title, describe in optional.items():
        columns = [describe(report) for report in reports]
        if headings := dict.fromkeys(heading for column in columns for heading in column):
            table[title] = {heading: [column.get(heading, Cell("")) for column in columns] for heading in headings}
    return table


def _routes(report: Report) -> dict[str, Cell]:
    return {
        f"Route: {stage}": Cell(f"{each.share:.1%}, {each.accuracy:.1%} right") for stage, each in report.routes.items()
    }


def _patterns(report: Report) -> dict[str, Cell]:
    return {
        f"Deviant: {pattern}": Cell(", ".join(f"{share:.0%} of {label}" for label, share in sorted(shares.items())))
        for pattern, shares in report.patterns.items()
    }


def _stress(report: Report) -> dict[str, Cell]:
    rows = {}
    if report.stress and (restyled := report.stress.restyled):
        rows["Restyled: macro-F1"] = cell(restyled, "macro_f1")
        rows["  restyled, given a verdict"] = cell(restyled, "coverage")
        rows["  restyled, wrong among those"] = cell(restyled, "error_rate")
    for kind, each in report.stress.edits.items() if report.stress else ():
        change = f"{each.real_after:.0%} of {each.n:,}, from {each.real_before:.0%}"
        rows[f"Still real with another {kind}"] = Cell(change)
    return rows


def _explanations(report: Report) -> dict[str, Cell]:
    if not (found := report.explanations):
        return {}
    rows = {"Quotes verified": "n/a" if found.quotes_verified is None else f"{found.quotes_verified:.1%}"}
    if found.deletion:
        rows["Fall without highlighted words"] = f"{found.deletion.highlighted:.3f}"
        rows["  without random words"] = f"{found.deletion.random:.3f}"
    rows |= {f"Judged, 1 to 7: {name.replace('_', ' ')}": f"{score:.1f}" for name, score in found.criteria.items()}
    return {heading: Cell(value) for heading, value in rows.items()}
