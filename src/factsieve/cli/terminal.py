"""Writing to a terminal, where users' text must stay text."""

import io
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from factsieve.text.printable import printable


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def result_console(*, for_file: bool = False) -> Console:
    file = io.StringIO() if for_file else sys.stdout
    return Console(file=file, markup=False, highlight=False, emoji=False, soft_wrap=True)


def message_console() -> Console:
    return Console(file=sys.stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def indented(console: Console, indent: int, *parts: str | tuple[str, str]) -> list[Text]:
    """A paragraph of (text, style) parts. Only a terminal gets it folded, so grep still finds quotes."""
    paragraph = Text.assemble(*parts)
    lines = paragraph.wrap(console, max(20, min(console.width, 110) - indent)) if console.is_terminal else [paragraph]
    return [Text(" " * indent) + line for line in lines]


def rendered(console: Console, lines: Iterable[Text]) -> bytes:
    with console.capture() as capture:
        console.print(Text("\n").join(lines))
    return capture.get().encode()


class _MessageHandler(logging.Handler):
    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console

    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else None
        self._console.print(printable(record.getMessage()), style=style)


@contextmanager
def showing_messages(console: Console) -> Iterator[None]:
    logger = logging.getLogger("factsieve")
    handler, level = _MessageHandler(console), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
