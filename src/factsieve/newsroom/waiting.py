"""The review queue."""

from collections import Counter

import sqlalchemy as sa

from factsieve.newsroom.history import History
from factsieve.newsroom.records import PAGE_SIZE, Page, Waiting
from factsieve.newsroom.urgency import Urgency
from factsieve.storage.database import Database
from factsieve.storage.tables import checks

# Of each urgency. Older ones come up as these are dealt with.
_NEWEST_CONSIDERED = 2000


def review_queue(
    database: Database, history: History, cursor: int | None = None, size: int = PAGE_SIZE
) -> Page[Waiting]:
    """The most urgent first, and among those the most repeated."""
    start, groups = cursor or 0, dict[int, tuple[Urgency, int]]()
    for urgency in sorted(Urgency, reverse=True):
        if len(groups) <= start + size:
            newest = sa.select(checks.c.claim_key, checks.c.number).filter_by(priority=urgency)
            rows = database.read(newest.order_by(checks.c.number.desc()).limit(_NEWEST_CONSIDERED + start))
            latest = dict(reversed(rows))
            for key, _ in Counter(key for key, _ in rows).most_common():
                groups.setdefault(key, (urgency, latest[key]))
    shown = dict(list(groups.items())[start : start + size])
    submissions = sa.func.count(sa.func.coalesce(checks.c.comparison, checks.c.id).distinct())
    counting = sa.select(checks.c.claim_key, submissions).where(checks.c.claim_key.in_(shown))
    repeats = dict(database.read(counting.group_by(checks.c.claim_key)))
    found = history.numbered([number for _, number in shown.values()])
    waiting = [
        Waiting.model_validate({"why": urgency.name, "repeats": repeats.get(key, 1), "check": found[number]})
        for key, (urgency, number) in shown.items()
        if number in found
    ]
    return Page(results=waiting, next=start + size if len(groups) > start + size else None)
