"""Each page's examples run in order, in a folder that holds the files they name."""

import csv
import io
import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
import typer

from factsieve import train
from factsieve.cli.app import app
from factsieve.cli.options import load_settings
from tests.corpus import make_items

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need the network, an LLM, a server or minutes of training. Other tests run their like.
ONLY_PARSED = re.compile(
    r"--web|https:|--llm|serve|--ray|database (move|restore)|slim study|--method slim|rgpa|--remove-"
)
TABLES = "labelled train test held-back fresh new posts articles"


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    folder = tmp_path_factory.mktemp("material")
    for seed, name in enumerate(TABLES.split()):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            rows = [(item.text, item.label, f"paper {at % 11}") for at, item in enumerate(make_items(120, seed=seed))]
            csv.writer(file).writerows([("text", "label", "publisher"), *rows])
    (folder / "factchecks.csv").write_text("claim,rating\nGargling with vinegar kills the flu virus.,False\n")
    (folder / "claims.jsonl").write_text('{"text": "The pool has reopened.", "label": "real"}\n')
    (folder / "reports").mkdir()
    (folder / "reports/pool.txt").write_text("The pool has reopened after repairs.")
    shutil.copy(ROOT / "docs/result.png", folder / "screenshot.png")
    train(folder / "train.csv", folder / "other", method="screen")
    return folder


def commands_in(page):
    lines = re.findall(r"^    (?:\w+=\S+ )?factsieve (.+)$", page.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line.partition(" < ")[0], comments=True) for line in lines]


def parse(arguments):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    load_settings(command.make_context("factsieve", arguments).params.get("assignments"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, material, tmp_path, run, monkeypatch):
    monkeypatch.chdir(shutil.copytree(material, tmp_path / "work"))
    text = page.read_text(encoding="utf-8")
    for arguments in commands_in(text):
        parse(arguments)
        if ONLY_PARSED.search(" ".join(arguments)):
            continue
        for flag, folder in pairwise(arguments):
            if flag == "--model" and not Path(folder).exists():
                shutil.copytree("other", folder)
            if flag == "--out" and arguments[0] == "train":  # each section stands alone
                shutil.rmtree(folder, ignore_errors=True)
        if arguments[0] == "database" or arguments[:2] == ["check", "Gargling with vinegar kills the flu virus."]:
            run("library", "add", "factchecks.csv", "--as", "cases")
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"A text, or a long password\n")))
        result = run(*arguments)
        assert result.code == 0, (arguments, result.err)
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
