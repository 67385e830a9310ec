"""A model on disk: a manifest that lists its files with their checksums, safetensors, and a card."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from factsieve.errors import FactsieveError, InputError
from factsieve.storage.paths import exists, is_file

FORMAT = "factsieve-model"
FORMAT_VERSION = 4
MANIFEST = "model.json"
CARD = "README.md"
# What file browsers leave behind in any folder they open.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, SafetensorError)


def write_arrays(folder: Path, name: str, **arrays: NDArray[Any]) -> None:
    (folder / f"{name}.safetensors").write_bytes(save({key: array.copy("C") for key, array in arrays.items()}))


def read_arrays(folder: Path, name: str) -> dict[str, NDArray[Any]]:
    return load_file(folder / f"{name}.safetensors")


def checksums(folder: Path) -> dict[str, str]:
    return {name: _checksum(folder / name) for name in _file_names(folder) if name not in (MANIFEST, CARD)}


def write_manifest(folder: Path, description: dict[str, Any]) -> None:
    manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, "model": description}
    text = json.dumps(manifest | {"files": checksums(folder)}, indent=2, allow_nan=False)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


@contextmanager
def opened(folder: Path) -> Iterator[dict[str, Any]]:
    """Verify the folder and yield its description. What the block cannot read is reported as damage."""
    if not exists(folder):
        raise InputError(f"There is no model at {folder}. Make one with: factsieve train FILE --out {folder}")
    if not is_file(folder / MANIFEST):
        raise InputError(f"{folder} is not a model folder: it has no {MANIFEST}.")
    damaged = f"The model in {folder} is damaged ({{}}). Restore it or train it again."
    try:
        manifest = _read_manifest(folder)
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(f"The model in {folder} has a newer format than this version reads. Upgrade factsieve.")
        present = set(_file_names(folder))
        for name, expected in dict(manifest["files"]).items():
            if name not in present or _checksum(folder / name) != expected:
                raise InputError(damaged.format(f"{name!r} is missing or has changed"))
        yield manifest["model"]
    except _UNREADABLE as error:
        raise InputError(damaged.format(f"{MANIFEST} or a file it lists cannot be read")) from error


def check_destination(folder: Path, *, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse any place where writing a model would fail or destroy something else."""
    target = folder.resolve()
    for path in inputs:
        if path.resolve().is_relative_to(target):
            raise InputError(f"{folder} holds the input {path.name}. Choose another folder for the model.")
    if not exists(target):
        if not next(parent for parent in target.parents if parent.exists()).is_dir():
            raise InputError(f"Cannot make the folder {folder}: part of its path is a file.")
        return
    if target == Path.cwd():
        raise InputError("The model needs a folder of its own, not the working directory.")
    if target.is_dir() and not any(target.iterdir()):
        return
    try:
        own_files = {MANIFEST, CARD, *_read_manifest(target)["files"]}
    except _UNREADABLE:
        raise InputError(f"{folder} exists and is not a model, so it is never overwritten.") from None
    if others := [name for name in _file_names(target) if name not in own_files]:
        raise InputError(
            f"{folder} holds {others[0]}, which is not part of the model. Move it or choose another folder."
        )
    if not force:
        raise InputError(f"{folder} already holds a model. Use --force to replace it.")


@contextmanager
def staged_folder(folder: Path, *, force: bool) -> Iterator[Path]:
    """Yield an empty folder beside `folder`, which takes its place only if the block ends well."""
    target = folder.resolve()
    staged, previous = (target.with_name(f".{target.name}.{uuid.uuid4().hex}.{end}") for end in ("tmp", "old"))
    try:
        staged.mkdir(parents=True)
        yield staged
        # Training takes long enough for something else to have appeared there.
        check_destination(folder, force=force)
        try:
            if target.exists():
                target.rename(previous)
            staged.rename(target)
        finally:
            if previous.exists() and not target.exists():
                previous.rename(target)
        shutil.rmtree(previous, ignore_errors=True)
    except OSError as error:
        raise FactsieveError(f"Cannot write the model to {folder}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def is_model(folder: Path) -> bool:
    try:
        return bool(_read_manifest(folder))
    except _UNREADABLE:
        return False


def _read_manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError("not a factsieve manifest")
    return manifest


def _file_names(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in files if path.name not in _LITTER)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
