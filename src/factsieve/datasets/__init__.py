"""Public data sets: where their makers publish them, and their conversion to factsieve's columns."""
