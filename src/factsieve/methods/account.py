"""What a scorer or a judge can tell about an item beyond a score."""

from dataclasses import dataclass, field

from factsieve.types import Basis, Citation, Cost, Label, Patterns, RouteStep


@dataclass
class Account:
    log_odds: float = 0.0
    """Uncalibrated; positive leans fake."""
    basis: Basis = "wording"
    explanation: str = ""
    citations: list[Citation] = field(default_factory=list)
    backs: Label | None = None
    """What a verified quote among the citations shows the item to be."""
    reason: str = ""
    """An LLM's own words, which the explanation quotes."""
    route: list[RouteStep] = field(default_factory=list)
    """The steps before the one that gave the score."""
    patterns: Patterns | None = None
    cost: Cost = field(default_factory=Cost)
    error: str | None = None
