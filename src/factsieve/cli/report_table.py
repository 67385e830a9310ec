"""Evaluation reports side by side."""

from collections.abc import Sequence

from rich import box
from rich.table import Table

from factsieve.evaluation.report import Report
from factsieve.reporting.rows import sections
from factsieve.text.printable import one_line

_LONGEST_NAME = 200


def report_table(reports: Sequence[Report]) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, caption="In brackets: 95% intervals.", caption_justify="left")
    table.add_column(overflow="fold")
    for report in reports:
        table.add_column(f"{one_line(report.model or 'no model', _LONGEST_NAME)} ({report.method})", overflow="fold")
    for rows in sections(reports).values():
        for heading, cells in rows.items():
            table.add_row(heading, *(f"{value} ({interval})" if interval else value for value, interval in cells))
        table.add_section()
    return table
