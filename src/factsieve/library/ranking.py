"""The last stage of a search: a cross-encoder reads the query beside each candidate."""

from collections.abc import Sequence

from scipy.special import expit

from factsieve.library.entry import Match, Passage
from factsieve.library.index import titled
from factsieve.runtime.encoders import relevance
from factsieve.settings import Settings
from factsieve.text.language import ENGLISH, detect_language
from factsieve.text.words import plain

CANDIDATES = 10
_FIRST_STAGE_WEIGHT = 30.0
_QUERY_LENGTH = 1000


def rerank(query: str, passages: Sequence[Passage], settings: Settings) -> list[Match]:
    """Best first, one match per entry. Scores lie between 0 and 1 and only order the matches."""
    if not passages:
        return []
    query = plain(query[:_QUERY_LENGTH])
    english = detect_language(query) == ENGLISH and passages[0].english
    pairs = [(query, titled(passage.entry.title, passage.text)) for passage in passages]
    odds = relevance(settings.reranker if english else settings.reranker_multilingual, pairs, settings.precision)
    first_stage = [passage.closeness for passage in passages]
    scores = [
        float(expit((odd + _FIRST_STAGE_WEIGHT * (first - 1)) / 10))
        for odd, first in zip(odds, first_stage, strict=True)
    ]
    best: dict[int, Match] = {}
    for score, passage in sorted(zip(scores, passages, strict=True), key=lambda scored: -scored[0]):
        entry = passage.entry
        shown = entry.model_dump(include={"id", "kind", "title", "url", "date"})
        best.setdefault(entry.key, Match(**shown, score=score, quote=passage.text, rating=entry.shown_rating))
    return list(best.values())
