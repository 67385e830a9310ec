"""Every check that was acknowledged."""

import datetime as dt
import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from factsieve.errors import ForbiddenError, NotFoundError
from factsieve.library import Library
from factsieve.newsroom import matching
from factsieve.newsroom.cited import note_citations
from factsieve.newsroom.decisions import standing_reviews
from factsieve.newsroom.events import log_event
from factsieve.newsroom.menu import Choice
from factsieve.newsroom.paging import newest_first
from factsieve.newsroom.records import PAGE_SIZE, Account, Check, Page, now
from factsieve.newsroom.urgency import urgency_of
from factsieve.storage import caches
from factsieve.storage.tables import check_terms, checks, citations
from factsieve.types import Basis, Item, Verdict

_SHOWN = [checks.c[name] for name in ("number", "id", "account", "model", "claim_key", "comparison", "item", "result")]


@dataclass(frozen=True)
class Request:
    item: Item
    choice: Choice
    account: str
    comparison: str | None = None
    check_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """A request that is repeated with the same one is stored once."""


class Filters(BaseModel):
    q: str = Field("", max_length=500, description="Words, or their first four letters or more, that all occur.")
    verdict: Literal["fake", "real", "unverified", "error"] | None = None
    basis: Basis | None = None
    method: str | None = None
    account: str | None = None
    since: dt.date | None = Field(None, description="The first day, in UTC.")
    until: dt.date | None = Field(None, description="The last day, in UTC.")
    flagged: bool = Field(False, description="Only checks that cited a source that has been withdrawn.")


class History:
    def __init__(self, library: Library, *, web: bool) -> None:
        self._library, self._database, self._web = library, library.database, web

    def record(self, requests: Sequence[Request], verdicts: Sequence[Verdict], cached: Sequence[str]) -> list[Check]:
        """All in one transaction."""
        results = {each.check_id: verdict for each, verdict in zip(requests, verdicts, strict=True)}
        rows = {each.check_id: _row(each, results[each.check_id], cached) for each in requests}
        terms = {name: matching.terms_of(row["searchable"]) for name, row in rows.items()}
        with self._database.transaction(write=True) as connection:
            decided = standing_reviews(self._database, [row["claim_key"] for row in rows.values()])
            for row in rows.values():
                row |= {"checked_at": now()} | ({"priority": None} if row["claim_key"] in decided else {})
            adding = self._database.insert_unless_there(checks).returning(checks.c.id, checks.c.number)
            numbers = {row.id: row.number for row in connection.execute(adding, [*rows.values()])} if rows else {}
            if words := [{"term": term, "check_number": at} for name, at in numbers.items() for term in terms[name]]:
                connection.execute(sa.insert(check_terms), words)
            placed = [({"check_number": at}, results[name]) for name, at in numbers.items()]
            note_citations(self._library, placed, web=self._web)
            if comparisons := {each.comparison for each in requests if each.comparison}:
                # What one method answered from a case needs no review for the others' sake.
                same = checks.alias()
                answered = sa.select(same.c.comparison).where(
                    same.c.comparison.in_(comparisons), same.c.basis == "case"
                )
                connection.execute(sa.update(checks).where(checks.c.comparison.in_(answered)).values(priority=None))
            stored = {each.check_id: each for each in self.where(checks.c.id.in_(results))}
        return [stored[each.check_id] for each in requests]

    def get(self, check_id: str, viewer: Account | None = None) -> Check:
        return self._find(checks.c.id, check_id, viewer, "check")[0]

    def comparison(self, comparison: str, viewer: Account) -> list[Check]:
        found = self._find(checks.c.comparison, comparison, viewer, "comparison")
        return sorted(found, key=lambda each: (each.model is None, each.model or "", each.method))

    def numbered(self, numbers: Sequence[int]) -> dict[int, Check]:
        rows = self._database.read(sa.select(*_SHOWN).where(checks.c.number.in_(numbers)))
        return dict(zip((row.number for row in rows), self._checks(rows), strict=True))

    def holds(self, check_ids: Sequence[str]) -> set[str]:
        return {row.id for row in self._database.read(sa.select(checks.c.id).where(checks.c.id.in_(check_ids)))}

    def where(self, condition: sa.ColumnElement[bool]) -> list[Check]:
        return self._checks(self._database.read(sa.select(*_SHOWN).where(condition)))

    def page(self, filters: Filters, viewer: Account, cursor: int | None = None, size: int = PAGE_SIZE) -> Page[Check]:
        """A checker sees only their own."""
        query, order = _searching(matching.searchable(filters.q))
        query = query.where(
            *_conditions(filters), sa.true() if viewer.may("reviewer") else checks.c.account == viewer.name
        )
        rows, following = newest_first(self._database, query, order, cursor, size)
        return Page(results=self._checks(rows), next=following)

    def delete(self, check_id: str, account: Account) -> None:
        """With the other methods' checks of the same submission, which hold the same text."""
        check = self.get(check_id)
        account.require_own(check.account, "check")
        which = checks.c.comparison == check.comparison if check.comparison else checks.c.id == check_id
        with self._database.transaction(write=True) as connection:
            going = sa.delete(checks).where(which).returning(checks.c.number, checks.c.searchable, checks.c.cached)
            for row in connection.execute(going).all():
                own = check_terms.c.term == sa.bindparam("word"), check_terms.c.check_number == row.number
                if words := [{"word": term} for term in matching.terms_of(row.searchable)]:
                    connection.execute(sa.delete(check_terms).where(*own), words)
                caches.forget(json.loads(row.cached))
            log_event(self._database, account.name, "deleted a check", check_id)
        self._database.wipe_log()

    def _find(self, column: sa.Column[str], name: str, viewer: Account | None, thing: str) -> list[Check]:
        """A link is enough to read a check, unless it is private."""
        found = self.where(column == name.replace("\0", ""))
        if not found:
            raise NotFoundError(f"There is no such {thing}. It may have been deleted.")
        if viewer and found[0].private and found[0].account != viewer.name and not viewer.may("reviewer"):
            raise ForbiddenError(f"This {thing} is private: only its author and reviewers may read it.")
        return found

    def _checks(self, rows: Sequence[Any]) -> list[Check]:
        withdrawn: dict[int, dict[str, None]] = {}
        flags = sa.select(citations).where(
            citations.c.withdrawn, citations.c.check_number.in_(row.number for row in rows)
        )
        for flag in self._database.read(flags):
            withdrawn.setdefault(flag.check_number, {})[flag.source] = None
        reviews = standing_reviews(self._database, [row.claim_key for row in rows])
        return [
            Check(
                **json.loads(row.result),
                **json.loads(row.item),
                check_id=row.id,
                account=row.account,
                model=row.model or None,
                comparison=row.comparison,
                withdrawn_sources=list(withdrawn.get(row.number, ())),
                review=reviews.get(row.claim_key),
            )
            for row in rows
        ]


def _row(request: Request, verdict: Verdict, cached: Sequence[str]) -> dict[str, Any]:
    return {
        "id": request.check_id,
        "account": request.account,
        **request.choice._asdict(),
        "verdict": verdict.verdict or "error",
        "basis": verdict.basis,
        "claim_key": matching.claim_key(verdict.text),
        "priority": urgency_of(verdict),
        "comparison": request.comparison,
        "searchable": matching.searchable(verdict.id, request.item.url, verdict.text),
        "item": request.item.model_dump_json(include={"url", "private"}),
        "result": verdict.model_dump_json(),
        "cached": json.dumps(cached),
    }


def _searching(words: str) -> tuple[sa.Select[Any], sa.ColumnElement[int]]:
    """The rarest word's index is walked, newest first, until a page is full."""
    query = sa.select(*_SHOWN).where(
        *(checks.c.searchable.contains(each, autoescape=True) for each in matching.searched_words(words))
    )
    if not (terms := matching.rarest_terms(words)):
        return query, checks.c.number
    walked = check_terms.alias()
    others = (
        sa.exists().where(check_terms.c.term == term, check_terms.c.check_number == walked.c.check_number)
        for term in terms[1:]
    )
    query = query.join_from(walked, checks, walked.c.check_number == checks.c.number)
    return query.where(walked.c.term == terms[0], *others), walked.c.check_number


def _conditions(filters: Filters) -> Iterator[sa.ColumnElement[bool]]:
    for name in ("verdict", "basis", "method", "account"):
        if value := getattr(filters, name):
            yield checks.c[name] == value.replace("\0", "")
    # Checks are numbered as time passes, so a span of days is a span of numbers.
    others = checks.alias()
    moment, number = others.c.checked_at, sa.select(others.c.number).limit(1)
    if filters.since:
        start = dt.datetime.combine(filters.since, dt.time.min, dt.UTC)
        yield checks.c.number >= number.where(moment >= start).order_by(moment).scalar_subquery()
    if filters.until:
        end = dt.datetime.combine(filters.until, dt.time.max, dt.UTC)
        yield checks.c.number <= number.where(moment <= end).order_by(moment.desc()).scalar_subquery()
    if filters.flagged:
        yield checks.c.number.in_(sa.select(citations.c.check_number).where(citations.c.withdrawn))
