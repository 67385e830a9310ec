"""SLIM's analysis on a user's data: what each view keeps, how well it detects, and how fast."""

from factsieve.study.running import SHARES, VIEWS, study
from factsieve.study.summary import Row, Study

__all__ = ["SHARES", "VIEWS", "Row", "Study", "study"]
