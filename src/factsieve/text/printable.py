"""Users' text, made safe for a terminal, a cell or a chart."""

import re

# Control codes, what XML cannot hold, and the marks that reorder a line so that it reads as something else.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, most: int | None = None) -> str:
    """Without line breaks, a text cannot pass itself off as another line of the report."""
    line = printable(" ".join(text.split()))
    return line if most is None or len(line) <= most else f"{line[: most - 1]}…"
