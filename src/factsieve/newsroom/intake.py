"""Links and uploads from the service's users."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import regex

from factsieve.errors import InputError
from factsieve.net.addresses import StrangersLink, is_link
from factsieve.reading import read_items
from factsieve.types import Item

_LONGEST_NAME = 60
_UNSAFE_IN_A_NAME = regex.compile(r"[^\w. ()-]")
_SCRATCH = "factsieve-upload-"
_SCRATCH_FOLDER = re.compile(rf"{re.escape(tempfile.gettempdir())}[/\\]{_SCRATCH}\w+[/\\]")


class Upload(NamedTuple):
    name: str
    content: bytes

    @property
    def safe_name(self) -> str:
        """Its ending tells the format."""
        return _UNSAFE_IN_A_NAME.sub("_", re.split(r"[/\\]", self.name)[-1])[-_LONGEST_NAME:].strip(". ") or "upload"


@contextmanager
def readable(source: Upload | str) -> Iterator[Path | str]:
    """What the readers can open. A link is a stranger's, and a user never names a path on this machine."""
    if isinstance(source, str):
        from factsieve.net.fetching import FetchError

        if not is_link(source):
            raise InputError("A link must start with http:// or https://.")
        try:
            yield StrangersLink(source)
        except FetchError as error:
            raise InputError(str(error)) from None
        return
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, ignore_cleanup_errors=True) as folder:
        path = Path(folder, source.safe_name)
        path.write_bytes(source.content)
        try:
            yield path
        except InputError as error:
            raise InputError(without_paths(str(error))) from None


def without_paths(message: str) -> str:
    return _SCRATCH_FOLDER.sub("", message)


def one_item(source: Upload | str) -> Item:
    with readable(source) as opened:
        items = list(islice(read_items(opened, number_rows=False), 2))
    if len(items) != 1:
        raise InputError("That is a table of several items. Upload it as a batch.")
    if items[0].error:
        raise InputError(f"{items[0].error}.")
    return items[0]
