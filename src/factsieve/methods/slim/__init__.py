"""SLIM: an encoder that reads a small, chosen part of each item."""
