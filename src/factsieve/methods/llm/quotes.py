"""Verifying a language model's quote: it must stand in a source, and bear on the claim the way the model says."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from factsieve.library.entry import Passage
from factsieve.library.index import titled
from factsieve.methods.account import Account
from factsieve.methods.dossier import Dossier
from factsieve.methods.facts import same_event, stance
from factsieve.methods.facts.conclusion import cite
from factsieve.methods.facts.explanation import name_of, quoted
from factsieve.methods.facts.pair import MIN_SHARE
from factsieve.methods.facts.stance import Inference
from factsieve.methods.facts.terms import read_terms
from factsieve.methods.facts.vetting import is_outdated
from factsieve.settings import Settings
from factsieve.text import cues
from factsieve.text.claims import find_statements
from factsieve.text.instructions import without_instructions
from factsieve.text.sentences import Span, split_sentences
from factsieve.text.words import plain

_SHORTEST_QUOTE = 12
_MOST_PIECES = 300
_PIECE = regex.compile(r"\p{Han}|\d+(?:[.,]\d+)*|[^\W\d\p{Han}]+")


class _Quote(NamedTuple):
    passage: Passage
    text: str


def ground(opinions: Sequence[Account], dossiers: Sequence[Dossier], quotes: Sequence[str], settings: Settings) -> None:
    """Cite each quote that is in a source. It backs the opinion only if the entailment model reads it alike."""
    found = [_find(quote, dossier.documents) for quote, dossier in zip(quotes, dossiers, strict=True)]
    tests = [
        _inferences(quote, dossier, is_fake=opinion.log_odds > 0) if quote else []
        for quote, dossier, opinion in zip(found, dossiers, opinions, strict=True)
    ]
    odds = stance.weigh([inference for inferences in tests for inference in inferences], settings)
    for opinion, quote, inferences in zip(opinions, found, tests, strict=True):
        if not quote:
            continue
        is_fake = opinion.log_odds > 0
        agreed = [(odds[each].contradicts if is_fake else odds[each].entails) > 0 for each in inferences]
        if not (any(agreed) if is_fake else agreed and all(agreed)):
            opinion.citations.append(cite(quote.passage.entry, quote.text, "related", None))
            continue
        opinion.backs = "fake" if is_fake else "real"
        opinion.citations.append(cite(quote.passage.entry, quote.text, "refutes" if is_fake else "supports", None))
        opinion.explanation += f" It quotes {name_of(quote.passage.entry)}: {quoted(quote.text)}"


def _find(quote: str, passages: Sequence[Passage]) -> _Quote | None:
    """Case and punctuation may differ. It is widened to whole sentences, so that a cut cannot reverse it."""
    pieces = _PIECE.findall(quote)
    if not 0 < len(pieces) <= _MOST_PIECES:
        return None
    pattern = regex.compile(r"(?i)(?<![\d\p{Latin}])" + r"\W*".join(map(regex.escape, pieces)) + r"(?![.,]?\d)")
    for passage in passages:
        text, match = passage.text, pattern.search(passage.text)
        if match and (len(match[0].encode()) >= _SHORTEST_QUOTE or pieces == _PIECE.findall(text)):
            spans = [span for span in split_sentences(text) if span.start < match.end() and match.start() < span.end]
            whole = Span(spans[0].start, spans[-1].end).of(text)
            return _Quote(passage, whole) if without_instructions(whole) == whole else None
    return None


def _inferences(quote: _Quote, dossier: Dossier, *, is_fake: bool) -> list[Inference]:
    """For fake, the central claims of which the quote must refute one. For real, all claims, or none if it cannot."""
    if is_outdated(dossier.text, quote.passage.entry, dossier.item.date):
        return []
    language, title = dossier.language, quote.passage.entry.title
    premise = titled(title, quote.text)
    if not stance.covers(language) or cues.has("mixed", premise, language):
        return []
    source = read_terms(titled(title, quote.passage.text), language)
    statements = find_statements(dossier.item.content, language)
    claims = [(statement, read_terms(statement.text, language)) for statement in statements]
    addressed = [
        (statement, claim)
        for statement, claim in claims
        if claim.share_in(source) >= MIN_SHARE
        and not same_event.names_another(claim, source, source, strict=True)
        and not same_event.swaps_a_thing(claim, source)
        and not same_event.dated_otherwise(claim, source)
        and not same_event.nearly_same_figure(claim, source)
    ]
    said = plain(quote.text)
    debunks = cues.has("debunk", source.text, language)
    if cues.is_question(said, language) or (cues.has("hearsay", said, language) and not (is_fake and debunks)):
        return []
    if is_fake:
        return [Inference(premise, statement.text, language) for statement, _ in addressed if statement.central]
    unproven = any(s.disowned or same_event.unconfirmed_figures(claim, source) for s, claim in addressed)
    if len(addressed) < len(claims) or unproven or debunks or cues.has("attribution", said, language):
        return []
    return [Inference(premise, statement.text, language) for statement, _ in addressed]
