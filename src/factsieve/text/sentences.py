"""Sentences and passages, as spans of the text they come from."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

PASSAGE_LENGTH = 600
"""In UTF-8 bytes, which track a model's tokens across scripts better than characters do."""

_ABBREVIATION = (
    r"(?:Mrs?|Ms|Dra?|Prof|Sra?|Jr|St|Mt|Gov|Sen|Rep|Gen|Lt|Col|Sgt|Capt|Rev|Inc|Corp|Ltd|Co|vs|Rs|Mme|Mio|Mrd|Nr"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|approx|ca|bzw|\p{L}(?:\.\p{L}){1,4}|\p{Lu})"
)
_GERMAN_MONTH = r"(?:Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember)\b"
_CLOSERS = r"""["'”’»)\]」』）]*"""
_BOUNDARY = regex.compile(
    rf"""[。！？।؟]++{_CLOSERS}
      | (?<![!?])[!?]++{_CLOSERS}(?=\s|\p{{Han}})
      | (?<!\b{_ABBREVIATION}|\.)(?!(?<=\b\d\d?)\.\s{_GERMAN_MONTH})\.++{_CLOSERS}(?=\s++(?!\p{{Ll}}|(?<=No\.\s)\d))
      | (?<=\p{{Ll}}{{4}})\.(?=\s+\p{{Ll}})
      | \n(?![^\S\n]*\p{{Ll}})""",
    regex.VERBOSE,
)
_CLAUSE_END = regex.compile(r"[,;:.!](?!\d)|[。，：；！]| [-–—] | (?:and|but) ")


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def split_sentences(text: str) -> list[Span]:
    ends = [boundary.end() for boundary in _BOUNDARY.finditer(text)]
    spans = (_trim(text, start, end) for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [span for span in spans if span.end > span.start]


def split_clauses(sentence: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(sentence) if clause.strip()]


def split_passages(text: str) -> list[Span]:
    """Runs of whole sentences, each short enough for an encoder to read."""
    passages: list[Span] = []
    for sentence in split_sentences(text):
        for piece in _cut(text, sentence):
            if passages and len(text[passages[-1].start : piece.end].encode()) <= PASSAGE_LENGTH:
                passages[-1] = Span(passages[-1].start, piece.end)
            else:
                passages.append(piece)
    return passages


def _cut(text: str, sentence: Span) -> Iterator[Span]:
    """Break up a sentence that never ends, at spaces where it has any."""
    start = sentence.start
    while sentence.end - start > PASSAGE_LENGTH:
        space = text.rfind(" ", start + PASSAGE_LENGTH // 2, start + PASSAGE_LENGTH)
        end = space if space > 0 else start + PASSAGE_LENGTH
        yield Span(start, end)
        start = _trim(text, end, min(end + PASSAGE_LENGTH, sentence.end)).start
    yield Span(start, sentence.end)


def _trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return Span(start, start + len(piece.strip()))


def cut_to_bytes(text: str, most: int) -> str:
    """Bytes, unlike characters, cost a model about the same in any script."""
    return text.encode()[:most].decode(errors="ignore")
