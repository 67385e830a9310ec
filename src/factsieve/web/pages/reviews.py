"""The queue, the review form, and what was decided."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from factsieve.newsroom.decisions import get_review, list_reviews
from factsieve.newsroom.events import list_events
from factsieve.newsroom.matching import statements_of
from factsieve.newsroom.reviewing import Decision
from factsieve.newsroom.waiting import review_queue
from factsieve.text.sentences import PASSAGE_LENGTH
from factsieve.web.access import Cursor, Reviewer, Room
from factsieve.web.pages.checks import cited_reviews
from factsieve.web.pages.forms import Done, go, go_when_done
from factsieve.web.rendering import render
from factsieve.web.work import aside

router = APIRouter()

_MOST_CLAIMS_OFFERED = 12


@router.get("/review")
def queue_page(request: Request, room: Room, _: Reviewer, cursor: Cursor = None) -> Response:
    return render(request, "queue", page=review_queue(room.database, room.history, cursor))


@router.get("/review/decided")
def decided_page(request: Request, room: Room, _: Reviewer, cursor: Cursor = None) -> Response:
    return render(request, "decided", page=list_reviews(room.database, cursor))


@router.get("/review/activity")
def activity_page(request: Request, room: Room, _: Reviewer, cursor: Cursor = None) -> Response:
    return render(request, "activity", page=list_events(room.database, cursor))


@router.get("/review/{check_id}")
def review_page(check_id: str, request: Request, room: Room, _: Reviewer) -> Response:
    check = room.history.get(check_id)
    claims = [each.span.of(check.text) for each in statements_of(check.text)][:_MOST_CLAIMS_OFFERED]
    refuted = [each.text for each in check.claims if each.verdict == "fake" and each.text in claims]
    proposed = [*refuted, *claims, check.text[:PASSAGE_LENGTH]][0]
    cited = cited_reviews(room, [check])
    return render(
        request, "review", check=check, claims=claims, proposed=proposed, reviews=cited, longest=PASSAGE_LENGTH
    )


@router.post("/review/{check_id}")
async def submit_review(check_id: str, request: Request, room: Room, account: Reviewer) -> Response:
    filled = {name: value for name, value in (await request.form()).items() if value and name in Decision.model_fields}
    decision = Decision.model_validate(filled | {"check_id": check_id})

    async def work() -> Done:
        review = await aside(lambda: room.reviewing.decide(decision, account.name))
        return Done("/review", f"Rated {review.rating}. The claim is now a case, and will answer its repeats.")

    return await go_when_done(request, work)


@router.post("/review/{check_id}/dismiss")
def submit_dismissal(check_id: str, request: Request, room: Room, account: Reviewer) -> Response:
    room.reviewing.dismiss(check_id, account.name)
    return go(request, "/review", "Taken off the queue, with no rating.")


@router.post("/reviews/{review_id}/publish")
def submit_publication(
    review_id: str, request: Request, room: Room, account: Reviewer, published: Annotated[bool, Form()]
) -> Response:
    room.reviewing.publish(review_id, account.name, published=published)
    return go(request, "/review/decided", f"It is {'now' if published else 'no longer'} in the ClaimReview export.")


@router.post("/reviews/{review_id}/withdraw")
def submit_withdrawal(
    review_id: str, request: Request, room: Room, account: Reviewer, reason: Annotated[str, Form(max_length=2000)] = ""
) -> Response:
    room.reviewing.withdraw(get_review(room.database, review_id).id, account.name, reason)
    return go(request, "/review/decided", "Withdrawn. The verdicts that cited it are flagged, and back in the queue.")
