"""RGPA: route by the quality of what a search found, and else ask an expert on patterns."""
