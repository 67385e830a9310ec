"""Splitting an item into the statements that could be checked."""

from dataclasses import dataclass

import regex

from factsieve.text import cues
from factsieve.text.language import detect_language
from factsieve.text.sentences import Span, split_clauses, split_passages, split_sentences
from factsieve.text.words import information, plain, split_words

MAX_CLAIMS = 100
_LEAD = 2
"""The headline and the first sentence are central whoever they cite."""
_MIN_WORDS = 3
_HEAVIEST_CHATTER = 5.5
_NEXT_TO_NOTHING = 0.5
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
    """Whether the item only passes it on as hearsay, or doubts or denies it nearby."""


def find_statements(text: str, language: str) -> list[Statement]:
    """At most one more than MAX_CLAIMS, so that a caller can tell that the item goes on."""
    spans = _sentences(text)
    statements: list[Statement] = []
    for at, span in enumerate(spans):
        sentence = _SHOUTING.sub("", plain(span.of(text)))
        # "It collapsed." is too short to stand alone, but after another claim it asserts something.
        if not is_checkable(sentence, language, fewest_words=_MIN_WORDS - bool(statements)):
            continue
        neighbours = [plain(other.of(text)) for other in spans[max(at - 1, 0) : at + 3] if other != span]
        doubted = any(dismisses(each, language) or _asks_if_true(each, language) for each in neighbours)
        disowned = doubted or _disowns_itself(sentence, language)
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


def is_checkable(sentence: str, language: str, fewest_words: int = _MIN_WORDS) -> bool:
    if _length(sentence) < fewest_words or cues.is_question(sentence, language):
        return False
    if not cues.has("chatter", sentence, language):
        return True
    # A greeting or an appeal can run on into a claim: a figure, a clause of its own, or much to say.
    clauses = (clause for clause in split_clauses(sentence) if not cues.has("chatter", clause, language))
    return (
        any(map(str.isdigit, sentence))
        or any(_length(clause) >= _MIN_WORDS for clause in clauses)
        or _weight(cues.without("chatter", sentence, language), language) > _HEAVIEST_CHATTER
    )


def dismisses(sentence: str, language: str) -> bool:
    """Whether a sentence calls its neighbour false: "That is a hoax.", "No.", "It doesn't, doctors say"."""
    if cues.has("no", sentence, language):
        return True
    if cues.has("debunk", sentence, language) and cues.has("hearsay", sentence, language):
        return True
    for clause in split_clauses(sentence):
        rest = cues.without("debunk", clause, language)
        negated = cues.has("negation", rest, language)
        if rest != clause and not negated and _length(clause) <= _LONGEST_DISMISSAL:
            return True
        if (
            rest == clause
            and negated
            and _weight(cues.without("negation", rest, language), language) < _NEXT_TO_NOTHING
        ):
            return True
    return False


def _asks_if_true(sentence: str, language: str) -> bool:
    short = _length(sentence) <= _LONGEST_DISMISSAL
    return short and cues.is_question(sentence, language) and cues.has("doubt", sentence, language)


def _length(text: str) -> int:
    return sum(1 for _ in split_words(text))


def _weight(text: str, language: str) -> float:
    return sum(information(word.text, language) for word in split_words(text))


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
