"""A dossier as the expert sees it: vectors of its claims and passages, and signs of how the two relate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factsieve.library.entry import Passage
from factsieve.library.index import titled
from factsieve.methods.dossier import Dossier
from factsieve.methods.facts import same_event
from factsieve.methods.facts.evidence import MIN_OVERLAP, MIN_SIMILARITY
from factsieve.methods.facts.excerpt import excerpt
from factsieve.methods.facts.terms import Terms, read_terms
from factsieve.methods.rgpa.patterns import FIXED_DESCRIPTIONS, Description
from factsieve.runtime.encoders import embed_once
from factsieve.runtime.network import Floats
from factsieve.runtime.spec import Precision
from factsieve.text import cues
from factsieve.text.claims import find_statements
from factsieve.text.sentences import PASSAGE_LENGTH, split_clauses

MOST_CLAIMS = 4
SIGNS = 11


@dataclass(frozen=True)
class Reading:
    text: str
    language: str
    claims: Floats
    """The whole item first."""
    passages: list[Passage]
    """Those near enough to be about the item."""
    quotes: list[str]
    fragments: Floats
    signs: Floats
    descriptions: Floats
    """For each pattern, a vector for each part of its description."""


def passage_text(passage: Passage) -> str:
    return titled(passage.entry.title, passage.text)


def read(
    dossiers: Sequence[Dossier], described: Sequence[Description] | None, encoder: str, precision: Precision
) -> list[Reading]:
    """Without `described`, claims are split by rule and the descriptions are the fixed ones."""
    claims = [each.claims for each in described] if described else [_split(dossier) for dossier in dossiers]
    claims = [list(dict.fromkeys([dossier.query, *own])) for dossier, own in zip(dossiers, claims, strict=True)]
    parts = [[_halves(text) for text in each.patterns] for each in described or ()]
    parts = parts or [FIXED_DESCRIPTIONS] * len(dossiers)
    # A passage's vector comes with it from the index, unless another encoder made that.
    texts = [passage_text(each) for dossier in dossiers for each in dossier.documents if each.encoder != encoder]
    texts += [claim for own in claims for claim in own] + [part for own in parts for each in own for part in each]
    distinct = list(dict.fromkeys(texts))
    vector = dict(zip(distinct, embed_once(encoder, distinct, precision), strict=True))

    readings = []
    for dossier, own_claims, own_parts in zip(dossiers, claims, parts, strict=True):
        vectors = np.stack([vector[claim] for claim in own_claims])
        terms = read_terms(dossier.query[:PASSAGE_LENGTH], dossier.language)
        passages, quotes, fragments, signs = [], [], [], []
        for passage in dossier.documents:
            fragment = passage.vector if passage.encoder == encoder else vector[passage_text(passage)]
            quote, its_signs = _relate(terms, passage, vectors @ fragment)
            if its_signs[0] >= MIN_SIMILARITY or its_signs[1] >= 2 * MIN_OVERLAP:
                passages.append(passage)
                quotes.append(quote)
                fragments.append(fragment)
                signs.append(its_signs)
        readings.append(
            Reading(
                dossier.query,
                dossier.language,
                vectors,
                passages,
                quotes,
                np.array(fragments, np.float32).reshape(-1, vectors.shape[1]),
                np.array(signs, np.float32).reshape(-1, SIGNS),
                np.array([[vector[part] for part in pattern] for pattern in own_parts]),
            )
        )
    return readings


def _split(dossier: Dossier) -> list[str]:
    statements = find_statements(dossier.text, dossier.language)
    if len(statements) < 2:
        return []
    return [statement.text for statement in sorted(statements, key=lambda each: not each.central)[:MOST_CLAIMS]]


def _halves(description: str) -> list[str]:
    """The whole and its last clause, so that attention has something to choose between."""
    return [description, (split_clauses(description) or [description])[-1]]


def _relate(claim: Terms, passage: Passage, similarities: Floats) -> tuple[str, list[float]]:
    language, found = claim.language, excerpt(passage, claim)
    whole, body = read_terms(passage_text(passage), language), read_terms(" ".join(found.sentences), language)
    return found.quote, [
        float(similarities.max()),
        claim.share_in(whole),
        claim.share_in(body),
        float(similarities[0]),
        same_event.missing_names(claim, whole) / max(len(claim.names), 1),
        bool(same_event.unconfirmed_figures(claim, whole)),
        bool(claim.quantities) and not same_event.unconfirmed_figures(claim, body),
        claim.negated != body.negated,
        found.debunks or cues.has("debunk", whole.text, language),
        cues.has("yes", found.sentences[0], language),
        cues.has("hearsay", body.text, language),
    ]
