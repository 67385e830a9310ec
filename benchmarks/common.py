"""What the benchmark scripts share."""

import argparse
import gzip
import json
import logging
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from factsieve import Item, Library, Verdict, read_items
from factsieve.evaluation.report import Report
from factsieve.evaluation.trials import blinded, random_rows
from factsieve.model import Model
from factsieve.reading import Source
from factsieve.training import train
from factsieve.types import Kind

_RSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
# A child's peak memory counts its parent's at the fork, so a small process stands between us and the command.
REPORT_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="a folder of data sets, each as NAME/SPLIT.jsonl.gz")
    return arguments


def parser_with_libraries(description: str | None) -> argparse.ArgumentParser:
    arguments = parser(description)
    arguments.add_argument("libraries", type=Path, help="a folder that keeps indexed libraries between runs")
    return arguments


def library_of(folder: Path, source: Source, kind: Kind) -> Library:
    library = Library(folder)
    library.add(source, kind)
    return library


def read_rows(path: Path) -> list[dict]:
    """With the answer columns that the product's own readers leave out."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def share(hits: Sequence[bool]) -> str:
    low, high = binomtest(sum(hits), len(hits)).proportion_ci()
    return f"{sum(hits) / len(hits):.3f} ({low:.3f}–{high:.3f}), {sum(hits)} of {len(hits)}"


def macro_f1(is_fake: np.ndarray, leans_fake: np.ndarray) -> np.ndarray:
    """Along the last axis, so that resamples can be stacked."""
    wrong = np.sum(is_fake != leans_fake, axis=-1)
    rights = (np.sum((is_fake == side) & (leans_fake == side), axis=-1) for side in (True, False))
    return sum(right / (2 * right + wrong) for right in rights)


def f1_with_interval(is_fake: np.ndarray, ours: np.ndarray, minus: np.ndarray | None = None) -> str:
    """Of macro-F1, or of its paired difference from another system's."""
    rows = np.random.default_rng(0).integers(len(is_fake), size=(2000, len(is_fake)))
    rows[0] = np.arange(len(is_fake))
    scores = macro_f1(is_fake[rows], ours[rows]) - (0 if minus is None else macro_f1(is_fake[rows], minus[rows]))
    low, high = np.quantile(scores, [0.025, 0.975])
    sign = "" if minus is None else "+"
    return f"{scores[0]:{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})"


def labelled_sample(path: Path, most: int | None = None) -> tuple[list[Item], np.ndarray]:
    """A seeded subset of the items labelled fake or real, with their labels taken off."""
    items = [item for item in read_items(path, labels=True) if item.label]
    items = [items[row] for row in random_rows(len(items), most or len(items), 0)]
    return [blinded(item) for item in items], np.array([item.label == "fake" for item in items])


def leanings(results: Iterable[Verdict], is_fake: np.ndarray) -> np.ndarray:
    """No leaning counts as the wrong one."""
    return np.array([r.leaning == "fake" if r.leaning else not fake for r, fake in zip(results, is_fake, strict=True)])


def trained_once(folder: Path, source: Source, **options: object) -> Model:
    """A second run of a benchmark reuses the folder."""
    return Model.load(folder) if folder.exists() else train(source, folder, **options)


def show_messages() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("factsieve").setLevel(logging.INFO)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def own_peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_PER_MEGABYTE / 2**10


def peak_megabytes(command: Sequence[str | Path]) -> float:
    """Of a command, run with an empty home folder."""
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"FACTSIEVE_HOME": home}
        peak = subprocess.check_output([sys.executable, "-c", REPORT_PEAK, *command], env=environment)
    return int(peak) / _RSS_PER_MEGABYTE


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
