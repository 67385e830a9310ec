"""A person decides: turning a decision into a case, and taking it back."""

import datetime as dt
import uuid

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from factsieve.errors import InputError
from factsieve.library import Entry, Library
from factsieve.library.entry import REVIEW_PREFIX
from factsieve.methods.facts import Router
from factsieve.methods.facts.ruling import OPPOSITE
from factsieve.net.addresses import is_link
from factsieve.newsroom.decisions import get_review
from factsieve.newsroom.events import log_event
from factsieve.newsroom.history import History
from factsieve.newsroom.matching import claim_key, statements_of, text_key
from factsieve.newsroom.records import Review, now
from factsieve.newsroom.urgency import Urgency
from factsieve.settings import Settings
from factsieve.storage.tables import checks, citations, reviews
from factsieve.storage.tables import library as revision_counter
from factsieve.text.sentences import PASSAGE_LENGTH
from factsieve.text.words import letters
from factsieve.types import Item, domain_of

_IN_TRANSIT = -1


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

    def decide(self, decision: Decision, reviewer: str) -> Review:
        """The claim becomes a case at once, and replaces an earlier review that it corrects."""
        check = self._history.get(decision.check_id)
        case, key = self._case_of(decision, private=check.private), claim_key(check.text)
        case_key, said = Entry.from_item(case, "case").key, {"said_key": text_key(case.text)}
        staged, reworded = self._library.stage([case], "case"), self._contradicted_today(case)
        with self._database.transaction(write=True) as connection:
            connection.execute(sa.select(revision_counter).with_for_update())  # reviewers take turns
            earlier = {row.id for row in self._database.read(sa.select(reviews.c.id).filter_by(**said))}
            for name, (old, *_) in self._library.with_ids(earlier | reworded).items():
                # If only the note or source is new, what rested on it still holds.
                if holds := old.shown_rating == case.rating:
                    self._move_citations(old.key, _IN_TRANSIT)
                self.withdraw(name, reviewer, f"Replaced by {case.id}.", reopen=not holds)
            if not self._library.commit(staged).added:
                raise InputError("The library already holds this claim with this rating and source.")
            self._move_citations(_IN_TRANSIT, case_key)
            fields = decision.model_dump() | case.model_dump(include={"id", "rating", "label", "private"}) | said
            fields |= {
                "claim_key": key,
                "case_key": case_key,
                "source": case.url,
                "settles_item": _settles(case, check.text),
            }
            connection.execute(sa.insert(reviews).values(**fields, reviewer=reviewer, reviewed_at=now()))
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

    def withdraw(self, name: str, account: str, reason: str = "", *, reopen: bool = True) -> None:
        """Remove any entry from the library. The checks that rested on it are flagged, and go back to the queue."""
        with self._database.transaction(write=True):
            ((key, entry),) = self._library.find(name).items()
            self._library.remove(f"{key:015x}")
            own = (reviews.c.case_key == key) & reviews.c.withdrawn_at.is_(None)
            reviewed = checks.c.claim_key.in_(sa.select(reviews.c.claim_key).where(own))
            if reopen:
                self._database.change(sa.update(checks).where(reviewed).values(priority=Urgency.reopened))
            note = {"withdrawn_at": now(), "withdrawn_by": account, "withdrawn_because": reason}
            self._database.change(sa.update(reviews).where(own).values(note))
            action = "withdrew a case" if entry.kind == "case" else "removed a document"
            log_event(self._database, account, action, entry.id, reason)

    def _case_of(self, decision: Decision, *, private: bool) -> Item:
        if not (rated := self._settings.rating_named(decision.rating)):
            raise InputError(f"The rating must be one of: {', '.join(self._settings.ratings)}.")
        if not letters(decision.claim):
            raise InputError("The claim has no words.")
        if decision.source and not (is_link(decision.source) and domain_of(decision.source)):
            raise InputError("The source must be a link that starts with http:// or https://.")
        if decision.expires and decision.expires < dt.date.today():
            raise InputError("The expiry is in the past, so the rating would never count.")
        if decision.published:
            _require_publishable(private=private, source=decision.source)
        return Item(
            id=f"{REVIEW_PREFIX}{uuid.uuid4().hex[:10]}",
            text=decision.claim,
            rating=rated[0],
            label=rated[1],
            url=decision.source or None,
            publisher=self._settings.newsroom,
            date=dt.date.today(),
            expires=decision.expires,
            private=private,
        )

    def _close(self, key: int) -> None:
        self._database.change(sa.update(checks).where(checks.c.claim_key == key).values(priority=None))

    def _move_citations(self, key: int, to: int) -> None:
        self._database.change(sa.update(citations).filter_by(key=key).values(key=to))

    def _contradicted_today(self, case: Item) -> set[str]:
        """A newer case outranks an older one, but dates cannot tell two of one day apart."""
        opposite = sa.select(reviews.c.id).filter_by(label=OPPOSITE[case.label], withdrawn_at=None)
        today = self._database.read(opposite.where(reviews.c.reviewed_at > now() - dt.timedelta(days=1)))
        if not (case.label and today):
            return set()
        (finding,) = Router(self._library, self._settings).judge([Item(text=case.text)])
        return {each.id for each in finding.citations if each.stance == "same_claim"} & {row.id for row in today}


def _settles(case: Item, item: str) -> bool:
    """Only a false claim that the item makes, in its own words, speaks for the rest of it."""
    statements, said = statements_of(item), letters(case.text)
    if any(each.disowned for each in statements):
        return False
    own = [(letters(each.text), letters(each.span.of(item))) for each in statements]
    return said == letters(item) or ((case.label == "fake" or len(own) == 1) and any(said in each for each in own))


def _require_publishable(*, private: bool, source: str | None) -> None:
    if private:
        raise InputError("The item is private, so its review cannot be published.")
    if not source:
        raise InputError("A published review needs a source: ClaimReview requires the fact-check's link.")
