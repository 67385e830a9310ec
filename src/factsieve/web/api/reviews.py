"""The queue, reviews, and the record of who did what."""

from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from factsieve.newsroom import decisions, exports
from factsieve.newsroom.events import list_events
from factsieve.newsroom.records import PAGE_SIZE, Event, Page, Review, Waiting
from factsieve.newsroom.reviewing import Decision
from factsieve.newsroom.waiting import review_queue
from factsieve.web.access import Cursor, Reviewer, Room, Size
from factsieve.web.downloads import download, in_bulk

router = APIRouter(tags=["reviews"])


class Publication(BaseModel):
    published: bool


class Withdrawal(BaseModel):
    reason: str = Field("", max_length=2000)


@router.get("/queue")
def queue(room: Room, _: Reviewer, cursor: Cursor = None, limit: Size = PAGE_SIZE) -> Page[Waiting]:
    """What waits for a person, the most urgent first, with repeats grouped."""
    return review_queue(room.database, room.history, cursor, limit)


@router.delete("/queue/{check_id}", status_code=204)
def dismiss(check_id: str, room: Room, account: Reviewer) -> None:
    """Take a check and its repeats off the queue, with no rating."""
    room.reviewing.dismiss(check_id, account.name)


@router.get("/ratings")
def ratings(room: Room) -> dict[str, Literal["fake", "real", "neither"]]:
    """The newsroom's ratings, and what each means."""
    return room.settings.ratings


@router.post("/reviews", status_code=201)
def review(decision: Decision, room: Room, account: Reviewer) -> Review:
    """Rate a claim. It becomes a case at once."""
    return room.reviewing.decide(decision, account.name)


@router.get("/reviews")
def list_reviews(room: Room, _: Reviewer, cursor: Cursor = None, limit: Size = PAGE_SIZE) -> Page[Review]:
    """All reviews, newest first."""
    return decisions.list_reviews(room.database, cursor, limit)


@router.get("/reviews/export", response_class=Response)
def export_reviews(room: Room, _: Reviewer, format: Literal["training", "claimreview"] = "training") -> Response:
    """Reviewed items for `factsieve train`, or the published reviews as ClaimReview."""
    if format == "training":
        return download("reviewed.jsonl", in_bulk(exports.training_rows(room.library, room.history)))
    return download("claim-reviews.json", exports.claim_reviews(room.library))


@router.get("/reviews/{review_id}")
def get_review(review_id: str, room: Room, _: Reviewer) -> Review:
    """One review."""
    return decisions.get_review(room.database, review_id)


@router.patch("/reviews/{review_id}")
def publish(review_id: str, change: Publication, room: Room, account: Reviewer) -> Review:
    """Add a review to the ClaimReview export, or take it out."""
    return room.reviewing.publish(review_id, account.name, published=change.published)


@router.post("/reviews/{review_id}/withdrawal")
def withdraw(review_id: str, room: Room, account: Reviewer, why: Withdrawal | None = None) -> Review:
    """Remove its case, and flag the verdicts that cited it."""
    room.reviewing.withdraw(decisions.get_review(room.database, review_id).id, account.name, why.reason if why else "")
    return decisions.get_review(room.database, review_id)


@router.get("/events")
def events(room: Room, _: Reviewer, cursor: Cursor = None, limit: Size = PAGE_SIZE) -> Page[Event]:
    """Who did what, newest first."""
    return list_events(room.database, cursor, limit)
