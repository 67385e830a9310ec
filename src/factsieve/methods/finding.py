"""What the router concludes about an item."""

from dataclasses import dataclass, field

from factsieve.types import Basis, Citation, Claim, Label, Outcome, Reason, RouteStep


@dataclass
class Finding:
    verdict: Outcome = "unverified"
    leaning: Label | None = None
    basis: Basis = "none"
    reason: Reason | None = "no_match"
    final: bool = False
    """Whether wording is barred from giving a verdict."""
    score: float | None = None
    """The strength of a verdict from evidence; positive is fake."""
    explanation: str = ""
    claims: list[Claim] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    route: list[RouteStep] = field(default_factory=list)


def nothing_to_check() -> Finding:
    explanation = "It states no fact that could be checked: questions, greetings and bare links are not claims."
    return Finding(reason="nothing_to_check", final=True, explanation=explanation)
