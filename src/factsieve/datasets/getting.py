"""Downloading a set and writing it as gzipped JSON Lines."""

import gzip
import tempfile
import zipfile
from pathlib import Path

from factsieve import progress
from factsieve.datasets.catalogue import SETS, DataSet
from factsieve.errors import FactsieveError, InputError
from factsieve.net.fetching import Fetcher
from factsieve.storage.atomic import staged_file

_MAX_BYTES = 200_000_000
_SECONDS = 600


def find(name: str) -> DataSet:
    if name.casefold() not in SETS:
        raise InputError(f"There is no data set '{name}'. Choose from: {', '.join(SETS)}.")
    return SETS[name.casefold()]


def terms_of(data: DataSet) -> str:
    return (
        f"{data.what}\nBy {data.makers}. The texts remain their publishers'.\nTerms: {data.terms}\nFrom {data.folder}"
    )


def get(name: str, out: Path, *, mirror: str | None = None, force: bool = False) -> dict[Path, int]:
    """Returns each file written, with its number of rows. Nothing is written unless everything converts."""
    data = find(name)
    if out.exists() and (out.is_file() or (any(out.iterdir()) and not force)):
        raise InputError(f"{out} is not an empty folder. Choose another, or use --force.")
    with tempfile.TemporaryDirectory() as scratch, progress.task("Downloading", len(data.files)) as advance:
        files = {file: Path(scratch) / file for file in data.files}
        for file, path in files.items():
            response = Fetcher(_SECONDS).get(f"{(mirror or data.folder).rstrip('/')}/{file}", limit=_MAX_BYTES)
            if response.status != 200:
                raise FactsieveError(
                    f"{response.url} answers HTTP {response.status}. If the set has moved, use --mirror."
                )
            path.write_bytes(response.body)
            advance(1)
        try:
            splits = data.convert(files)
        except (InputError, LookupError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise FactsieveError(
                f"The files of {name} are not in the form that its makers published: {error}"
            ) from None
    written = {}
    for split, items in splits.items():
        with (
            staged_file(path := out / f"{split}.jsonl.gz") as staged,
            gzip.open(staged, "wt", encoding="utf-8") as lines,
        ):
            lines.writelines(f"{item.model_dump_json(exclude_defaults=True)}\n" for item in items)
        written[path] = len(items)
    with staged_file(out / "TERMS") as staged:
        staged.write_text(terms_of(data) + "\n", encoding="utf-8")
    return written
