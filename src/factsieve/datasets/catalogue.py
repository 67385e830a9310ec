"""The sets that have a stable public address."""

import csv
import datetime as dt
import io
import json
import random
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from factsieve.reading import Columns, read_items
from factsieve.reading.archives import opened_archive
from factsieve.types import Item, Label

Files = Mapping[str, Path]
Splits = dict[str, list[Item]]

_GITHUB = "https://raw.githubusercontent.com"
_HELD_OUT_EVERY = 10
_CLEAR_RATINGS: dict[str, Label] = {"pants-fire": "fake", "false": "fake", "mostly-true": "real", "true": "real"}
_AVERITEC_LABELS: dict[str, Label] = {"Refuted": "fake", "Supported": "real"}


class DataSet(NamedTuple):
    what: str
    makers: str
    terms: str
    folder: str
    files: tuple[str, ...]
    convert: Callable[[Files], Splits]


def _rows(path: Path, columns: Columns) -> list[Item]:
    return [item for item in read_items(path, columns, labels=True) if not item.error]


def _tables(columns: Columns) -> Callable[[Files], Splits]:
    return lambda files: {
        split: _rows(path, columns) for split, path in zip(("train", "val", "test"), files.values(), strict=True)
    }


def _recovery(files: Files) -> Splits:
    (path,) = files.values()
    items = _rows(path, Columns(text="body_text", label="reliability", fake_label="0"))
    random.Random(0).shuffle(items)
    tenth = len(items) // _HELD_OUT_EVERY
    return {"train": items[3 * tenth :], "val": items[tenth : 3 * tenth], "test": items[:tenth]}


def _liar(files: Files) -> Splits:
    (path,) = files.values()
    with opened_archive(path) as archive:
        tables = {
            split: archive.read(f"{name}.tsv")
            for split, name in (("train", "train"), ("val", "valid"), ("test", "test"))
        }
    return {
        split: [
            Item(id=row[0], rating=row[1], label=_CLEAR_RATINGS[row[1]], text=row[2], category=row[3], author=row[4])
            for row in csv.reader(io.StringIO(table.decode()), delimiter="\t", quoting=csv.QUOTE_NONE)
            if row and row[1] in _CLEAR_RATINGS
        ]
        for split, table in tables.items()
    }


def _averitec(files: Files) -> Splits:
    splits: Splits = {"train": [], "test": [], "evidence": []}
    for split, path in zip(("train", "test"), files.values(), strict=True):
        for number, claim in enumerate(json.loads(path.read_bytes())):
            name, date = f"{split}-{number}", claim.get("claim_date")
            fields = {"label": _AVERITEC_LABELS.get(claim["label"]), "author": claim.get("speaker")}
            day = dt.datetime.strptime(date, "%d-%m-%Y").date() if date else None
            splits[split].append(Item(id=name, text=claim["claim"], rating=claim["label"], date=day, **fields))
            answers = [(each["question"], answer) for each in claim["questions"] for answer in each["answers"]]
            splits["evidence"] += [
                Item(id=f"{name}-{at}", title=question, text=_answer_text(answer), url=answer.get("source_url") or None)
                for at, (question, answer) in enumerate(answers)
                if answer.get("answer_type") != "Unanswerable"
            ]
    return splits


def _answer_text(answer: dict[str, Any]) -> str:
    return ". ".join(filter(None, (answer["answer"], answer.get("boolean_explanation"))))


SETS = {
    "averitec": DataSet(
        "Real claims, and their annotators' questions and answers as evidence. Its dev set becomes test.",
        "Schlichtkrull, Guo and Vlachos 2023",
        "CC BY-NC 4.0: non-commercial use, with credit.",
        f"{_GITHUB}/MichSchli/AVeriTeC/main/data",
        ("train.json", "dev.json"),
        _averitec,
    ),
    "constraint": DataSet(
        "English COVID-19 posts, from a task participant's copy.",
        "Patwa et al. 2021",
        "The copy is under the MIT licence; the posts remain their authors'.",
        f"{_GITHUB}/diptamath/covid_fake_news/main/data",
        ("Constraint_Train.csv", "Constraint_Val.csv", "english_test_with_labels.csv"),
        _tables(Columns()),
    ),
    "fakenews_es": DataSet(
        "Spanish articles. The test split is years later than the rest.",
        "Posadas-Durán et al. 2019, Gómez-Adorno et al. 2021",
        "CC BY 4.0: any use, with credit.",
        f"{_GITHUB}/jpposadas/FakeNewsCorpusSpanish/master",
        ("train.xlsx", "development.xlsx", "test.xlsx"),
        _tables(Columns(label="category", fake_label="fake,false")),
    ),
    "liar": DataSet(
        "Political claims with PolitiFact's ratings; only the clearly true and clearly false are kept.",
        "Wang 2017",
        "No licence is stated. Treat it as for research only.",
        "https://www.cs.ucsb.edu/~william/data",
        ("liar_dataset.zip",),
        _liar,
    ),
    "recovery": DataSet(
        "COVID-19 articles, labelled by their publisher's reliability. Split at random here, not as in SLIM's paper.",
        "Zhou, Mulay, Ferrara and Zafarani 2020",
        "CC BY-NC-SA 4.0: non-commercial use, with credit, shared alike.",
        f"{_GITHUB}/apurvamulay/ReCOVery/master/dataset",
        ("recovery-news-data.csv",),
        _recovery,
    ),
}
