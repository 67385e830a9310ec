"""What the benchmark scripts share."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from factsieve.evaluation.report import Report
from factsieve.model import Model
from factsieve.training import train


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="a folder of data sets, each as NAME/SPLIT.jsonl.gz")
    return arguments


def split_file(data: Path, name: str, split: str) -> Path:
    return data / name / f"{split}.jsonl.gz"


def train_screen(data: Path, name: str, out: Path) -> Model:
    """With default settings, on the set's own training and validation splits."""
    val = split_file(data, name, "val")
    return train(split_file(data, name, "train"), out, val=val if val.exists() else None, method="screen")


def with_interval(report: Report, metric: str) -> str:
    if metric not in report.intervals:
        return "–"
    low, high = report.intervals[metric]
    return f"{getattr(report, metric):.3f} ({low:.3f}–{high:.3f})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()
