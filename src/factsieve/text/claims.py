"""Splitting an item into the statements that could be checked."""

from dataclasses import dataclass

import regex

from factsieve.text import cues
from factsieve.text.language import detect_language
from factsieve.text.sentences import Span, split_passages, split_sentences
from factsieve.text.words import plain, split_words

MAX_CLAIMS = 100
_LEAD = 2
"""The headline and the first sentence are central whoever they cite."""
_MIN_WORDS = 3
_LONGEST_CHATTER = 10
_LONGEST_DISMISSAL = 12
_LONGEST_LABEL = 30
_LONGEST_SENTENCE = 600
_LABEL_END = regex.compile(r"[:|\]】!]| [-–—] ")
_LONG_STATEMENT = regex.compile(
    r"(?<![^.!?。！？\n])(?=(?: *+[^\s.!?]++){14}|[^。！？.!?\n\p{Han}]*+(?:\p{Han}[^。！？.!?\n\p{Han}]*+){25})"
    r"[^.!?。！？\n]*+(?![?？])"
)
_SHOUTING = regex.compile(r"^\W*(?:(?:BREAKING|URGENT|ALERT|EXCLUSIVE|UPDATE|JUST IN|WOW|OMG)(?: NEWS)?\W+)+")


@dataclass(frozen=True)
class Statement:
    span: Span
    text: str
    """As the models read it."""
    central: bool
    """Whether the item stands or falls with it: its headline, its lead, or something it asserts itself."""
    disowned: bool
    """Whether the item only passes it on as hearsay, or calls it false nearby."""


def find_statements(text: str, language: str) -> list[Statement]:
    """At most one more than MAX_CLAIMS, so that a caller can tell that the item goes on."""
    spans = _sentences(text)
    statements: list[Statement] = []
    for at, span in enumerate(spans):
        sentence = _SHOUTING.sub("", plain(span.of(text)))
        if not is_checkable(sentence, language):
            continue
        neighbours = [plain(other.of(text)) for other in spans[max(at - 1, 0) : at + 3] if other != span]
        disowned = _disowns_itself(sentence, language) or any(dismisses(n, language) for n in neighbours)
        cites = cues.has("attribution", sentence, language)
        central = not disowned and (not cites or len(statements) < _LEAD)
        statements.append(Statement(span, sentence, central, disowned))
        if len(statements) > MAX_CLAIMS:
            break
    return statements


def has_claim(text: str) -> bool:
    """False for a greeting, a question, a bare link and the like."""
    if _LONG_STATEMENT.search(text):  # settles most items without the cost of finding their language
        return True
    language = detect_language(plain(text))
    return any(is_checkable(plain(span.of(text)), language) for span in _sentences(text))


def is_checkable(sentence: str, language: str) -> bool:
    words = sum(1 for _ in split_words(sentence))
    if words < _MIN_WORDS or cues.is_question(sentence, language):
        return False
    # A greeting or an appeal can run on into a claim, which a figure or its length gives away.
    runs_on = words > _LONGEST_CHATTER or any(map(str.isdigit, sentence))
    return runs_on or not cues.has("chatter", sentence, language)


def dismisses(sentence: str, language: str) -> bool:
    """Whether a sentence calls its neighbour false: "That is a hoax.", "No.", "The rumour was denied"."""
    if not cues.has("debunk", sentence, language):
        return cues.has("no", sentence, language)
    return cues.has("hearsay", sentence, language) or len(list(split_words(sentence))) <= _LONGEST_DISMISSAL


def _disowns_itself(sentence: str, language: str) -> bool:
    label, *rest = _LABEL_END.split(sentence, maxsplit=1)
    labelled_false = bool(rest) and len(label) <= _LONGEST_LABEL and cues.has("debunk", label, language)
    return labelled_false or cues.has("hearsay", sentence, language)


def _sentences(text: str) -> list[Span]:
    return [
        Span(sentence.start + part.start, sentence.start + part.end)
        for sentence in split_sentences(text)
        for part in (
            split_passages(sentence.of(text))
            if sentence.end - sentence.start > _LONGEST_SENTENCE
            else [Span(0, sentence.end - sentence.start)]
        )
    ]
