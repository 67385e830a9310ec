"""Evaluation reports side by side."""

from collections.abc import Sequence

from rich import box
from rich.table import Table

from factsieve.cli.terminal import one_line
from factsieve.evaluation.report import Metrics, Report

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
    for describe in (_routes, _patterns, _stress, _explanations):
        columns = [describe(report) for report in reports]
        for heading in dict.fromkeys(heading for column in columns for heading in column):
            table.add_row(heading, *(column.get(heading, "") for column in columns))
        table.add_section()
    return table


def _routes(report: Report) -> dict[str, str]:
    return {f"Route: {stage}": f"{each.share:.1%}, {each.accuracy:.1%} right" for stage, each in report.routes.items()}


def _patterns(report: Report) -> dict[str, str]:
    return {
        f"Deviant: {pattern}": ", ".join(f"{share:.0%} of {label}" for label, share in sorted(shares.items()))
        for pattern, shares in report.patterns.items()
    }


def _stress(report: Report) -> dict[str, str]:
    rows = {}
    if report.stress and (restyled := report.stress.restyled):
        rows["Restyled: macro-F1"] = _cell(restyled, "macro_f1", ".3f")
        rows["  restyled, given a verdict"] = _cell(restyled, "coverage", ".1%")
        rows["  restyled, wrong among those"] = _cell(restyled, "error_rate", ".1%")
    for kind, each in report.stress.edits.items() if report.stress else ():
        rows[f"Still real with another {kind}"] = f"{each.real_after:.0%} of {each.n:,}, from {each.real_before:.0%}"
    return rows


def _explanations(report: Report) -> dict[str, str]:
    if not (found := report.explanations):
        return {}
    rows = {"Quotes verified": "n/a" if found.quotes_verified is None else f"{found.quotes_verified:.1%}"}
    if found.deletion:
        rows["Fall without highlighted words"] = f"{found.deletion.highlighted:.3f}"
        rows["  without random words"] = f"{found.deletion.random:.3f}"
    return rows | {
        f"Judged, 1 to 7: {name.replace('_', ' ')}": f"{score:.1f}" for name, score in found.criteria.items()
    }


def _cell(report: Metrics, metric: str, form: str) -> str:
    if (value := getattr(report, metric)) is None:
        return "n/a"
    if interval := report.intervals.get(metric):
        return f"{value:{form}} ({interval[0]:{form}} to {interval[1]:{form}})"
    return f"{value:{form}}"
