"""Evaluation reports, laid out for people."""

from factsieve.reporting.destination import check_report_folder
from factsieve.reporting.page import write_report

__all__ = ["check_report_folder", "write_report"]
