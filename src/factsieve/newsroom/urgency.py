"""How soon a person should look at a verdict."""

from enum import IntEnum

from factsieve.storage.tables import REOPENED
from factsieve.types import Verdict


class Urgency(IntEnum):
    """The numbers are stored."""

    real = 0
    unsure = 1
    leans_fake = 2
    fake = 3
    reopened = REOPENED


def urgency_of(verdict: Verdict) -> Urgency | None:
    """None if a person has rated the claim already, or there is none."""
    rated = any(each.stance == "same_claim" and each.rating for each in verdict.citations)
    answered = verdict.basis == "case" or (verdict.reason == "mixed_rating" and rated)
    if verdict.verdict is None or verdict.reason == "nothing_to_check" or answered:
        return None
    if verdict.verdict == "unverified":
        return Urgency.leans_fake if verdict.leaning == "fake" and verdict.reason != "unfamiliar" else Urgency.unsure
    return Urgency[verdict.verdict]
