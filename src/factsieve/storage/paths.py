"""Telling a missing file from one that cannot be reached."""

from pathlib import Path


def exists(path: Path) -> bool:
    """Unlike `Path.exists`, it raises if permission is lacking or the name is too long."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError:
        return False
    return True


def is_file(path: Path) -> bool:
    return exists(path) and path.is_file()
