"""The router: past fact-checks first, then evidence, judged by small local models."""

from factsieve.methods.facts.router import Router

__all__ = ["Router"]
