"""Verdicts and entries as every interface words and exports them."""
