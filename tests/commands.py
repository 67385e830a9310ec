"""Fixtures: the command line, and a small model to give it."""

import csv
import json
import random
from typing import NamedTuple

import pytest

from factsieve.cli.app import main

# Model-written phrases about an invented town, combined into posts that wording tells apart.
PHRASES = {
    "fake": (
        ["Shocking", "Wake up", "Share before they delete this", "Secret revealed", "Unbelievable"],
        [
            "is hiding a miracle cure",
            "is poisoning your children",
            "lied about everything",
            "banned the truth",
        ],
    ),
    "real": (
        ["On Monday", "According to the minutes", "After a public hearing", "This quarter", "As scheduled"],
        [
            "published its annual budget",
            "approved road repairs",
            "extended opening hours",
            "hired two nurses",
        ],
    ),
}
SUBJECTS = [
    "the council",
    "the harbour board",
    "the clinic",
    "the school trust",
    "the ferry company",
    "the mayor",
]
PLACES = ["Marlow Bay", "North Quay", "Eastgate", "Old Town", "Gull Point", "Mill Lane", "Fern Hill"]


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture
def run(capsys):
    """Run the command line in this process."""

    def run_command(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Result(stopped.value.code, *capsys.readouterr())

    return run_command


@pytest.fixture(scope="session")
def posts(tmp_path_factory):
    """A labelled CSV file of 600 posts."""
    path, choose = tmp_path_factory.mktemp("posts") / "posts.csv", random.Random(0).choice
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        for number, label in enumerate(["fake", "real"] * 300):
            opening, ending = map(choose, PHRASES[label])
            writer.writerow([f"p{number}", f"{opening}, {choose(SUBJECTS)} in {choose(PLACES)} {ending}.", label])
    return path


@pytest.fixture(scope="session")
def model(posts, tmp_path_factory):
    from factsieve.settings import Settings
    from factsieve.training import train

    folder = tmp_path_factory.mktemp("models") / "screen"
    train(posts, folder, method="screen", settings=Settings())
    return folder
