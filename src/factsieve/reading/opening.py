"""A file's text, whatever its encoding and whether or not it is gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chardet

from factsieve.errors import InputError
from factsieve.reading.rows import MAX_LINE_CHARACTERS

SAMPLE_BYTES = 1 << 20


def read_lines(path: Path) -> Iterator[str]:
    with _open_text(path) as stream:
        while line := stream.readline(MAX_LINE_CHARACTERS + 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(f"{path} has a line of over {MAX_LINE_CHARACTERS:,} characters.")
            yield line


def read_whole(path: Path, limit: int, advice: str) -> str:
    with _open_text(path) as stream:
        text = stream.read(limit + 1)
    if len(text) > limit:
        raise InputError(f"{path} holds over {limit:,} characters. {advice}")
    return text


def decoded(content: bytes, name: str) -> str:
    return content.decode(_encoding_of(content, name), errors="replace")


@contextmanager
def _open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            encoding = _encoding_of(_sample(stream), path)
            stream.seek(0)
            # A stray byte further on then spoils its own row, not the whole file.
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError(f"{path} is a damaged or cut-off gzip file.") from None
    except UnicodeError:
        raise InputError(f"{path} is damaged or mixes encodings. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def _sample(stream: io.BufferedIOBase) -> bytes:
    sample = stream.read(SAMPLE_BYTES)
    if len(sample) < SAMPLE_BYTES:
        return sample
    # Stop at a line's end, and on an even byte for UTF-16, so as not to cut a character in two.
    sample += stream.readline(4 * MAX_LINE_CHARACTERS)
    return sample.removesuffix(b"\n") if len(sample) % 2 else sample


def _encoding_of(sample: bytes, path: Path | str) -> str:
    if not sample.strip():
        raise InputError(f"{path} is empty.")
    encoding = chardet.detect(sample, max_bytes=len(sample))["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not text in a known encoding. Save it as UTF-8 CSV, JSON or plain text.")
    return "utf-8" if encoding == "ascii" else encoding  # what follows the sample need not be ASCII
