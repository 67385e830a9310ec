"""What an audit reports."""

from typing import Literal

from pydantic import BaseModel, computed_field

Kind = Literal[
    "overlap", "duplicates", "conflicts",
    "publisher", "domain", "author", "category", "date", "length", "id", "order", "phrase",
]  # fmt: skip

MOST_EXAMPLES = 4
_BY_SOURCE = "Train with --split-by publisher, and test on publishers that training lacks."
_ADVICE: dict[Kind, str] = {
    "overlap": "A model is tested on what it has seen. Remove these rows from the file that you test on.",
    "duplicates": "Copies count as separate trials, and a random split puts them on both sides. "
    "train keeps them together; remove them from a file that you test on.",
    "conflicts": "Read them, and mend or drop the wrong labels. A claim and its debunk may rightly differ.",
    "publisher": f"A model can learn a publisher's house style in place of what is false. {_BY_SOURCE}",
    "domain": f"A model can learn a site's boilerplate in place of what is false. {_BY_SOURCE}",
    "author": "A model can learn a byline or a manner. Test on authors that training lacks, and avoid --view author.",
    "category": "A model can learn the topic in place of what is false. Gather both labels on each topic, "
    "and read the results by category in evaluate --report.",
    "date": "A model can learn what was in the news at the time. Train with --split-by date, and test on later items.",
    "length": "A model can learn length, or the genre behind it. Gather both labels at each length, "
    "and read the results by length in evaluate --report.",
    "id": "No model reads ids, but the labels were probably gathered in separate batches, which may differ in other "
    "ways. Test on items of both labels gathered in one way.",
    "order": "Shuffle the rows before you cut a file in parts. train and evaluate --limit sample at random already.",
    "phrase": "If a phrase is boilerplate, such as a byline, a link or a fact-checker's note, strip it and train "
    "again. If it is a topic, gather the other label on that topic.",
}


class Finding(BaseModel):
    kind: Kind
    summary: str
    figures: dict[str, int | float]
    examples: list[str]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def advice(self) -> str:
        return _ADVICE[self.kind]


class AuditedFile(BaseModel):
    name: str
    rows: int
    fake: int
    real: int


class Audit(BaseModel):
    files: list[AuditedFile]
    findings: list[Finding]
    """Empty when nothing was found."""
    skipped: list[str]
    """What could not be tested, and why."""
