"""Zip files, such as Word's and Excel's, which may unpack to far more than they weigh."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from factsieve.reading.documents.document import UnreadableDocumentError

MAX_UNPACKED_BYTES = 500_000_000


@contextmanager
def opened_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UnreadableDocumentError(f"it unpacks to over {MAX_UNPACKED_BYTES // 1_000_000} MB")
        yield archive
