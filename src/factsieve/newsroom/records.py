"""What a newsroom stores, as its pages and its API show it."""

import datetime as dt
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel, Field

from factsieve.errors import ForbiddenError
from factsieve.types import Label, Role, Verdict

ROLES: tuple[Role, ...] = ("checker", "reviewer", "admin")
PAGE_SIZE = 25


class Page[Row](BaseModel):
    results: list[Row]
    next: int | None = Field(description="Send it as `cursor` for the following page; null on the last.")

    @classmethod
    def starting_at(cls, start: int, size: int, rows: Sequence[Row]) -> Self:
        """From up to one row more than fits."""
        return cls(results=list(rows[:size]), next=start + size if len(rows) > size else None)


class Account(BaseModel):
    name: str
    role: Role
    active: bool = True

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require_own(self, author: str, thing: str) -> None:
        if author != self.name and not self.may("admin"):
            raise ForbiddenError(f"Only its author or an admin may delete a {thing}.")


SOLE_USER = Account(name="local", role="admin")


class Review(BaseModel):
    id: str = Field(description="Also the id of its case in the library.")
    status: Literal["active", "expired", "withdrawn"]
    reviewed_at: dt.datetime
    reviewer: str
    claim: str
    rating: str
    label: Label | None
    note: str
    source: str | None
    expires: dt.date | None
    published: bool
    private: bool
    check_id: str
    settles_item: bool = Field(description="Whether the rating is the whole item's, and not only the claim's.")
    withdrawn_at: dt.datetime | None
    withdrawn_by: str | None
    withdrawn_because: str | None


class Check(Verdict):
    """A verdict, with its place in the history."""

    check_id: str
    account: str
    model: str | None
    url: str | None
    private: bool
    comparison: str | None
    withdrawn_sources: list[str] = Field([], description="Sources that it cited and that have since been withdrawn.")
    review: Review | None = Field(None, description="The newsroom's standing decision on this item.")


class Waiting(BaseModel):
    why: Literal["real", "unsure", "leans_fake", "fake", "reopened"]
    repeats: int
    check: Check = Field(description="The latest of the most urgent ones.")


class BatchJob(BaseModel):
    id: str
    name: str
    created_at: dt.datetime
    account: str
    method: str
    model: str | None
    private: bool
    status: Literal["queued", "running", "done", "failed"]
    total: int | None
    done: int
    outcomes: dict[str, int]
    error: str | None
    flagged_rows: list[int] = Field([], description="The first rows that cited a source that has been withdrawn.")


class Event(BaseModel):
    at: dt.datetime
    account: str
    action: str
    subject: str
    detail: str


def now() -> dt.datetime:
    return dt.datetime.now(dt.UTC)
