"""A user's text, made fit to quote in a report."""

import re

# What XML or UTF-8 cannot hold, and the marks that reorder the text around them.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def excerpt(text: str, most: int) -> str:
    """One line of at most `most` characters."""
    line = " ".join(text.split())
    return _UNSHOWABLE.sub("\ufffd", line if len(line) <= most else f"{line[: most - 1]}…")
