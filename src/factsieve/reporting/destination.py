"""Where a report may be written."""

import os
from collections.abc import Iterable
from pathlib import Path

from factsieve.errors import InputError
from factsieve.storage.model_folder import is_model
from factsieve.storage.paths import exists

PAGE = "index.html"


def check_report_folder(folder: Path, inputs: Iterable[Path], *, force: bool) -> Path:
    """Return the page's path, unless writing there would fail, touch an input or, without `force`, replace a file."""
    try:
        page = folder.expanduser() / PAGE
        target = page.resolve()
        nearest = next(parent for parent in page.absolute().parents if exists(parent) or parent.is_symlink())
        # Inside a folder of evidence the page would be read as evidence.
        touched = [path for path in inputs if target.is_relative_to(path.expanduser().resolve())]
        model = next(filter(is_model, target.parents), None)
        taken = exists(page) or page.is_symlink()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"Cannot write a report to {folder}: {getattr(error, 'strerror', error)}.") from None
    if touched:
        raise InputError(f"The report would go over or into the input {touched[0]}. Name another folder.")
    if model:
        raise InputError(f"{model} is a model's folder, which holds only the model. Name another folder.")
    if not nearest.is_dir():
        raise InputError(f"Cannot write a report to {folder}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write a report to {folder}: no permission to write in {nearest}.")
    if taken and not page.is_file():
        raise InputError(f"{page} is not a regular file. Name another folder.")
    if taken and not force:
        raise InputError(f"{page} exists. Add --force to replace it.")
    return page
