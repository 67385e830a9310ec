"""Which library entries a stored verdict rests on, so that withdrawing one flags it."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from factsieve.library import Library
from factsieve.net.addresses import is_link
from factsieve.storage.tables import REOPENED, checks, citations
from factsieve.storage.tables import library as revision_counter
from factsieve.types import Verdict

Place = dict[str, Any]
"""The columns that say where a verdict is stored."""


def note_citations(library: Library, verdicts: Sequence[tuple[Place, Verdict]], *, web: bool) -> None:
    """Mere leads and training examples do not count."""
    cited = [
        (place, each)
        for place, verdict in verdicts
        for each in verdict.citations
        if each.kind != "example" and (each.claim is not None or each.stance != "related")
    ]
    if not cited:
        return
    with library.database.transaction(write=True) as connection:
        # A removal then either sees these rows or has already happened.
        connection.execute(sa.select(revision_counter).with_for_update(read=True))
        held, rows = library.with_ids({each.id for _, each in cited}), []
        for place, each in cited:
            keys = [
                entry.key
                for entry in held.get(each.id, ())
                if (entry.kind, entry.url, entry.shown_rating) == (each.kind, each.url, each.rating)
                and each.quote in entry.text
            ]
            if keys or not (web and is_link(each.url)):
                rows.append(place | {"key": keys[0] if keys else None, "source": each.id, "withdrawn": not keys})
        if rows:
            connection.execute(sa.insert(citations), rows)
        if flagged := {row.get("check_number") for row in rows if row["withdrawn"]} - {None}:
            connection.execute(sa.update(checks).where(checks.c.number.in_(flagged)).values(priority=REOPENED))
