"""Model-written probes about invented towns, judged by the real models. Each row stands for a kind of fault."""

import json
from functools import cache
from pathlib import Path

import pytest

from factsieve import Checker, Item, Settings, train

PROBES = Path(__file__).with_name("probes")
SETS = ("", "more_", "hard_", "asked_")
ROWS = [
    (prefix, json.loads(line))
    for prefix in SETS
    for line in (PROBES / f"{prefix}items.jsonl").read_text(encoding="utf-8").splitlines()
]


def sources_of(prefix):
    files = {kind: PROBES / f"{prefix}{kind}.jsonl" for kind in ("cases", "evidence")}
    return {kind: file for kind, file in files.items() if file.exists()}


def checker(prefix):
    return Checker(library=False, settings=Settings(), **sources_of(prefix))


@cache
def verdicts(prefix):
    texts = [row["text"] for its_prefix, row in ROWS if its_prefix == prefix]
    return dict(zip(texts, checker(prefix).check_many(texts), strict=True))


def probe(prefix, row):
    marks = [pytest.mark.xfail(reason="a known miss")] if row.get("missed") else []
    return pytest.param(prefix, row, id=f"{prefix}{row['id']} {row['kind']}", marks=marks)


@pytest.mark.parametrize(("prefix", "row"), [probe(*each) for each in ROWS])
def test_probe(prefix, row):
    result = verdicts(prefix)[row["text"]]
    assert result.verdict in row["right"], result.explanation
    assert (result.reason is None) == (result.verdict != "unverified")
    assert all(result.text[claim.start : claim.end] == claim.text for claim in result.claims)
    assert result.verdict == "unverified" or result.citations


def test_every_quote_is_verbatim():
    for prefix in SETS:
        files = sources_of(prefix).values()
        rows = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
        sources = {row["id"]: row["text"] for row in rows}
        citations = [citation for result in verdicts(prefix).values() for citation in result.citations]
        assert len(citations) > 10
        assert all(citation.quote in sources[citation.id] for citation in citations)


def test_a_verdict_does_not_depend_on_its_batch():
    text = "Marlow Bay council voted to shut down the ferry service."
    alone, together = checker("").check(text), verdicts("")[text]
    assert (alone.verdict, alone.route, alone.citations) == (together.verdict, together.route, together.citations)


def test_wording_never_overrules_what_the_library_found(tmp_path):
    """The model learns that these very texts are the opposite of what the library says."""
    rows = [row for prefix, row in ROWS if not prefix and row["kind"] not in ("unrelated", "instruction")]
    wrong = {row["text"]: "real" if "fake" in row["right"] else "fake" for row in rows}
    examples = [Item(text=f"{text} {n}", label=label) for text, label in wrong.items() for n in range(100, 130)]
    model = train(examples, tmp_path / "model", method="screen")
    checking = Checker(
        model, method="auto", library=False, cases=PROBES / "cases.jsonl", evidence=PROBES / "evidence.jsonl"
    )
    for row, result in zip(rows, checking.check_many([row["text"] for row in rows]), strict=True):
        assert result.verdict in row["right"], (row["text"], result.explanation)
