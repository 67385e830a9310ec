"""Trying a checker beyond its accuracy: under stress, and for the quality of its explanations."""
