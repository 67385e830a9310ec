"""Views: the part of an item that SLIM's encoder gets to read."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple, Self, get_args

from pydantic import BaseModel, Field

from factsieve.errors import InputError
from factsieve.methods.slim import entities
from factsieve.methods.slim.keywords import Keywords
from factsieve.runtime.spec import Precision
from factsieve.settings import Settings
from factsieve.text.language import ENGLISH, detect_language, language_name
from factsieve.text.sentences import Span
from factsieve.text.tagging import TAGGED_LANGUAGES, parts_of_speech
from factsieve.text.words import Word, split_words
from factsieve.types import Item

# In the order they are joined: short fields first, so that the encoder's length limit never cuts them off.
Part = Literal["title", "author", "lead", "keywords", "pos", "ner", "full"]
PARTS: tuple[Part, ...] = get_args(Part)
_SIZED_BY_KEEP = {"lead", "keywords", "pos"}


class View(BaseModel):
    """All that decides what is extracted. A model's folder records it."""

    parts: list[Part] = Field(min_length=1)
    keep: float = Field(gt=0, le=1)
    keyword_vectors: Literal["static", "contextual"]
    keyword_encoder: str
    keyword_encoder_multilingual: str
    entity_model: str | None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        named = {name.strip().lower() for name in settings.view.split("+")}
        if unknown := sorted(named - set(PARTS)):
            raise InputError(f"There is no view {unknown[0]!r}. Use {', '.join(PARTS)}, or join some with +.")
        return cls(
            parts=[part for part in PARTS if part in named],
            keyword_encoder=settings.keyword_encoder or settings.search_encoder,
            keyword_encoder_multilingual=settings.keyword_encoder or settings.search_encoder_multilingual,
            **settings.model_dump(include={"keep", "keyword_vectors", "entity_model"}),
        )

    @property
    def name(self) -> str:
        return "+".join(self.parts)

    @property
    def uses_keep(self) -> bool:
        return bool(_SIZED_BY_KEEP.intersection(self.parts))


class Piece(NamedTuple):
    text: str
    start: int | None
    """Where it stands in the item's content; None for the author, who is not part of it."""


@dataclass(frozen=True)
class Extract:
    pieces: list[Piece]
    problems: dict[Part, str]
    """Why a part of the view gave nothing for this item."""

    @cached_property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @property
    def why_empty(self) -> str:
        return " ".join(self.problems.values()) or "The view keeps no word of this item."

    def origin(self, span: Span) -> Span | None:
        """Where a span of the extracted text came from in the item's content."""
        at = bisect_right(self._starts, span.start) - 1
        piece, inside = self.pieces[at], span.start - self._starts[at]
        if piece.start is None:
            return None
        return Span(piece.start + inside, piece.start + min(span.end - self._starts[at], len(piece.text)))

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(piece.text) + 1 for piece in self.pieces[:-1]), initial=0))


class _Body:
    """An item's text, analysed only as far as the view needs."""

    def __init__(self, item: Item, keep: float) -> None:
        self.text, self._keep = item.text, keep
        self.offset = len(item.content) - len(item.text)

    @cached_property
    def words(self) -> list[Word]:
        return list(split_words(self.text))

    @cached_property
    def language(self) -> str:
        return detect_language(self.text)

    @property
    def quota(self) -> int:
        return math.floor(round(self._keep * len(self.words), 9))


class Extractor:
    def __init__(self, view: View, precision: Precision = "auto") -> None:
        self.view = view
        self._precision = precision
        self._keywords = {
            english: Keywords(encoder, view.keyword_vectors, precision)
            for english, encoder in ((True, view.keyword_encoder), (False, view.keyword_encoder_multilingual))
        }

    def extract(self, item: Item) -> Extract:
        body = _Body(item, self.view.keep)
        pieces: list[Piece] = []
        problems: dict[Part, str] = {}
        for part in self.view.parts:
            if problem := self._problem(part, item, body):
                problems[part] = problem
            elif part in ("title", "author"):
                pieces.append(Piece(getattr(item, part), 0 if part == "title" else None))
            else:
                spans = self._spans(part, body)
                pieces += [Piece(body.text[s.start : s.end], body.offset + s.start) for s in spans]
        return Extract(pieces, problems)

    def cannot_serve(self, items: Sequence[Item]) -> str | None:
        """Why a part of the view would give nothing for any of these items, if one would."""
        for part in self.view.parts:
            problems = (self._problem(part, item, _Body(item, self.view.keep)) for item in items)
            if (first := next(problems, None)) and all(problems):
                return first
        return None

    def _problem(self, part: Part, item: Item, body: _Body) -> str | None:
        field = part if part in ("title", "author") else "text"
        if not (getattr(item, field) or "").strip():
            return f"The view '{part}' needs the item's {field}, and there is none."
        tagged = part == "pos" or (part == "ner" and not self.view.entity_model)
        if tagged and body.language not in TAGGED_LANGUAGES:
            way_out = " Name a model for it with --set entity_model=NAME." if part == "ner" else ""
            return f"The view '{part}' can tag English and Chinese, not {language_name(body.language)}.{way_out}"
        return None

    def _spans(self, part: Part, body: _Body) -> list[Span] | list[Word]:
        match part:
            case "lead":
                return [Span(0, body.words[body.quota - 1].end)] if body.quota else []
            case "keywords":
                return self._keywords[body.language == ENGLISH].choose(body.text, body.words, body.language, body.quota)
            case "pos":
                tagged = zip(body.words, parts_of_speech(body.words, body.language), strict=True)
                return [word for word, tag in tagged if tag == "modifier"][: body.quota]
            case "ner" if self.view.entity_model:
                return entities.marked_by_model(body.text, body.words, self.view.entity_model, self._precision)
            case "ner":
                return entities.proper_nouns(body.text, body.words, body.language)
            case _:
                return [Span(0, len(body.text))]
