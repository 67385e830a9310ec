"""The screen: a sparse linear model over hashed n-grams, for any language."""

from factsieve.methods.screen.scorer import Screen

__all__ = ["Screen"]
