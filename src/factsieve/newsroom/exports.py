"""Reviews as training data and as ClaimReview."""

from collections.abc import Iterator

from pydantic_core import to_json

from factsieve.library import Library
from factsieve.newsroom.decisions import unwithdrawn_reviews
from factsieve.newsroom.history import History
from factsieve.presenting.entries import entries_as_claim_reviews
from factsieve.storage.tables import checks


def training_rows(library: Library, history: History) -> Iterator[bytes]:
    """The item where the review settles it, and else the claim alone."""
    for review in unwithdrawn_reviews(library.database):
        item = next((each.text for each in history.where(checks.c.id == review.check_id)), None)
        whole = item and review.settles_item
        row = {"id": review.id, "text": item if whole else review.claim, "date": review.reviewed_at.date()}
        yield to_json(row | {"label": review.label or review.rating, "private": review.private}) + b"\n"


def claim_reviews(library: Library) -> Iterator[bytes]:
    published = [
        each.id for each in unwithdrawn_reviews(library.database) if each.published and each.status == "active"
    ]
    return entries_as_claim_reviews(entry for found in library.with_ids(published).values() for entry in found)
