"""Training items kept as RGPA's historical cases, each with the expert's out-of-fold signal."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, TypeAdapter

from factsieve.methods.dossier import Precedent, Signal
from factsieve.runtime.network import Floats
from factsieve.storage.model_folder import read_arrays, write_arrays
from factsieve.types import Citation, Label

KEPT_CHARACTERS = 600
_NAME = "examples"
_SPARE = 20


class Example(BaseModel):
    id: str
    text: str
    label: Label
    date: dt.date | None
    private: bool
    signal: Signal


_EXAMPLES = TypeAdapter(list[Example])


@dataclass(frozen=True, eq=False)
class Examples:
    examples: Sequence[Example]
    vectors: Floats

    def nearest(self, vector: Floats, top: int) -> list[Precedent]:
        """Some more than `top`, since a date or privacy may rule a few out."""
        similarities = self.vectors @ vector
        found = []
        for at in np.argsort(-similarities, kind="stable")[: top and top + _SPARE]:
            each = self.examples[at]
            shown = {"id": each.id, "quote": each.text, "date": each.date, "rating": each.label}
            citation = Citation(claim=None, kind="example", stance="related", **shown)
            found.append(Precedent(citation, each.label, float(similarities[at]), each.private, each.signal))
        return found

    def save(self, folder: Path) -> None:
        (folder / f"{_NAME}.json").write_bytes(_EXAMPLES.dump_json(list(self.examples)))
        write_arrays(folder, _NAME, vectors=self.vectors)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            _EXAMPLES.validate_json((folder / f"{_NAME}.json").read_bytes()), read_arrays(folder, _NAME)["vectors"]
        )
