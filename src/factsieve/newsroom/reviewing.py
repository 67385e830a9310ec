"""A person decides: the queue, turning a decision into a case, and taking it back."""

import datetime as dt
import uuid

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from factsieve.errors import InputError
from factsieve.library import Entry, Library
from factsieve.net.addresses import is_link
from factsieve.newsroom.decisions import get_review
from factsieve.newsroom.events import log_event
from factsieve.newsroom.history import History
from factsieve.newsroom.matching import claim_key, text_key
from factsieve.newsroom.records import PAGE_SIZE, Page, Review, Waiting, now
from factsieve.newsroom.urgency import Urgency
from factsieve.settings import Settings
from factsieve.storage.tables import checks, citations, reviews
from factsieve.text.sentences import PASSAGE_LENGTH
from factsieve.text.words import letters
from factsieve.types import Item, domain_of


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    check_id: str
    claim: str = Field(min_length=1, max_length=PASSAGE_LENGTH, description="One statement, as the item makes it.")
    rating: str = Field(description="One of the newsroom's ratings.")
    note: str = Field("", max_length=10_000)
    source: str | None = Field(None, max_length=2000, description="A link to the fact-check or its evidence.")
    expires: dt.date | None = Field(None, description="The last day on which the rating holds.")
    published: bool = False


class Reviewing:
    def __init__(self, library: Library, history: History, settings: Settings) -> None:
        self._library, self._database, self._history, self._settings = library, library.database, history, settings

    def queue(self, cursor: int | None = None, size: int = PAGE_SIZE) -> Page[Waiting]:
        """The most urgent first, and among those the most repeated."""
        start, urgency = cursor or 0, sa.func.max(checks.c.priority)
        groups = self._database.read(
            sa.select(checks.c.claim_key, urgency)
            .where(checks.c.priority >= 0)
            .group_by(checks.c.claim_key)
            .order_by(urgency.desc(), sa.func.count().desc(), sa.func.max(checks.c.number).desc())
            .slice(start, start + size + 1)
        )
        waiting = [each for key, level in groups[:size] if (each := self._waiting(key, Urgency(level)))]
        return Page(results=waiting, next=start + size if len(groups) > size else None)

    def decide(self, decision: Decision, reviewer: str) -> Review:
        """The claim becomes a case at once. An earlier review of the same claim is withdrawn."""
        check = self._history.get(decision.check_id)
        case, key = self._case_of(decision, private=check.private), claim_key(check.text)
        said = {"said_key": text_key(case.text)}
        staged = self._library.stage([case], "case")
        with self._database.transaction(write=True):
            earlier = [row.id for row in self._database.read(sa.select(reviews.c.id).filter_by(**said))]
            for name in self._library.with_ids(earlier):
                self.withdraw(name, reviewer, f"Replaced by {case.id}.")
            if not self._library.commit(staged).added:
                raise InputError("The library already holds this claim with this rating and source.")
            fields = decision.model_dump() | case.model_dump(include={"id", "rating", "label", "private"}) | said
            keys = {"claim_key": key, "case_key": Entry.from_item(case, "case").key, "source": case.url}
            self._database.change(sa.insert(reviews).values(**fields | keys, reviewer=reviewer, reviewed_at=now()))
            self._close(key)
            log_event(self._database, reviewer, f"rated a claim {case.rating}", str(case.id), case.text)
        return get_review(self._database, str(case.id))

    def dismiss(self, check_id: str, reviewer: str) -> None:
        """Take a check and its repeats off the queue, with no rating."""
        with self._database.transaction(write=True):
            self._close(claim_key(self._history.get(check_id).text))
            log_event(self._database, reviewer, "dismissed a check", check_id)

    def publish(self, review_id: str, reviewer: str, *, published: bool) -> Review:
        review = get_review(self._database, review_id)
        if published:
            _require_publishable(private=review.private, source=review.source)
        with self._database.transaction(write=True):
            self._database.change(sa.update(reviews).where(reviews.c.id == review_id).values(published=published))
            log_event(
                self._database, reviewer, "published a review" if published else "unpublished a review", review_id
            )
        return get_review(self._database, review_id)

    def withdraw(self, name: str, account: str, reason: str = "") -> None:
        """Remove any entry from the library. The checks that rested on it are flagged, and go back to the queue."""
        with self._database.transaction(write=True):
            ((key, entry),) = self._library.find(name).items()
            self._library.remove(f"{key:015x}")
            own = (reviews.c.case_key == key) & reviews.c.withdrawn_at.is_(None)
            citing = checks.c.number.in_(sa.select(citations.c.check_number).where(citations.c.key == key))
            for affected in (citing, checks.c.claim_key.in_(sa.select(reviews.c.claim_key).where(own))):
                self._database.change(sa.update(checks).where(affected).values(priority=Urgency.reopened))
            note = {"withdrawn_at": now(), "withdrawn_by": account, "withdrawn_because": reason}
            self._database.change(sa.update(reviews).where(own).values(note))
            action = "withdrew a case" if entry.kind == "case" else "removed a document"
            log_event(self._database, account, action, entry.id, reason)

    def _case_of(self, decision: Decision, *, private: bool) -> Item:
        ratings = {name.casefold(): name for name in self._settings.ratings}
        if not (rating := ratings.get(decision.rating.casefold())):
            raise InputError(f"The rating must be one of: {', '.join(ratings.values())}.")
        if not letters(decision.claim):
            raise InputError("The claim has no words.")
        if decision.source and not (is_link(decision.source) and domain_of(decision.source)):
            raise InputError("The source must be a link that starts with http:// or https://.")
        if decision.expires and decision.expires < dt.date.today():
            raise InputError("The expiry is in the past, so the rating would never count.")
        if decision.published:
            _require_publishable(private=private, source=decision.source)
        meaning = self._settings.ratings[rating]
        return Item(
            id=f"review-{uuid.uuid4().hex[:10]}",
            text=decision.claim,
            rating=rating,
            label=None if meaning == "neither" else meaning,
            url=decision.source or None,
            publisher=self._settings.newsroom,
            date=dt.date.today(),
            expires=decision.expires,
            private=private,
        )

    def _close(self, key: int) -> None:
        self._database.change(sa.update(checks).where(checks.c.claim_key == key).values(priority=None))

    def _waiting(self, key: int, urgency: Urgency) -> Waiting | None:
        latest = sa.func.max(checks.c.number).filter(checks.c.priority == urgency)
        submissions = sa.func.count(sa.func.coalesce(checks.c.comparison, checks.c.id).distinct())
        ((number, repeats),) = self._database.read(sa.select(latest, submissions).where(checks.c.claim_key == key))
        found = self._history.where(checks.c.number == number)
        return Waiting.model_validate({"why": urgency.name, "repeats": repeats, "check": found[0]}) if found else None


def _require_publishable(*, private: bool, source: str | None) -> None:
    if private:
        raise InputError("The item is private, so its review cannot be published.")
    if not source:
        raise InputError("A published review needs a source: ClaimReview requires the fact-check's link.")
