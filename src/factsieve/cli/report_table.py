"""Evaluation reports side by side."""

from collections.abc import Sequence

from rich import box
from rich.table import Table

from factsieve.cli.terminal import one_line
from factsieve.evaluation.report import Report

SECTIONS = (
    (
        ("Items labelled fake or real", "n", ","),
        ("Coverage: given a verdict", "coverage", ".1%"),
        ("Error rate of those verdicts", "error_rate", ".1%"),
        ("  of fake verdicts", "error_rate_fake", ".1%"),
        ("  of real verdicts", "error_rate_real", ".1%"),
        ("Real items called fake", "real_called_fake", ".1%"),
    ),
    (
        ("Accuracy of the leaning", "accuracy", ".1%"),
        ("Macro-F1", "macro_f1", ".3f"),
        ("  F1 on fake", "f1_fake", ".3f"),
        ("  F1 on real", "f1_real", ".3f"),
        ("AUC", "auc", ".3f"),
        ("Calibration error (ECE)", "ece", ".3f"),
    ),
    (
        ("Items labelled neither", "n_unverifiable", ","),
        ("  given a verdict", "answered_unverifiable", ".1%"),
        ("Repeats of training items", "repeats_of_training", ","),
        ("Failed checks", "errors", ","),
        ("LLM calls an item", "llm_calls_per_item", ".2f"),
        ("Items a second", "items_per_second", ",.1f"),
    ),
)


def report_table(reports: Sequence[Report]) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, caption="In brackets: 95% intervals.", caption_justify="left")
    table.add_column(overflow="fold")
    for report in reports:
        table.add_column(f"{one_line(report.model or 'no model')} ({report.method})", overflow="fold")
    for section in SECTIONS:
        for heading, metric, form in section:
            table.add_row(heading, *(_cell(report, metric, form) for report in reports))
        table.add_section()
    for stage in dict.fromkeys(stage for report in reports for stage in report.routes):
        routes = (report.routes.get(stage) for report in reports)
        cells = (f"{route.share:.1%}, {route.accuracy:.1%} right" if route else "" for route in routes)
        table.add_row(f"Route: {stage}", *cells)
    table.add_section()
    for pattern in dict.fromkeys(pattern for report in reports for pattern in report.patterns):
        shares = (sorted(report.patterns.get(pattern, {}).items()) for report in reports)
        table.add_row(f"Deviant: {pattern}", *(", ".join(f"{s:.0%} of {label}" for label, s in own) for own in shares))
    return table


def _cell(report: Report, metric: str, form: str) -> str:
    if (value := getattr(report, metric)) is None:
        return "n/a"
    if interval := report.intervals.get(metric):
        return f"{value:{form}} ({interval[0]:{form}} to {interval[1]:{form}})"
    return f"{value:{form}}"
