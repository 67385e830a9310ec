"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow
import pyarrow.parquet

from factsieve.errors import InputError
from factsieve.reading.rows import Row

MAX_GROUP_BYTES = 2_000_000_000
_BATCH = 256


def parquet_rows(path: Path, name: str) -> Iterator[Row]:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            sizes = (file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
            if max(sizes, default=0) > MAX_GROUP_BYTES:
                raise InputError(f"{name} has a row group of over 2 GB. Write it with smaller ones.")
            for batch in file.iter_batches(_BATCH):
                for row in batch.cast(_with_times_as_text(batch.schema)).to_pylist():
                    yield {key: _cell(value) for key, value in row.items()}
    except pyarrow.ArrowException, OSError, OverflowError, ValueError:
        raise InputError(f"{name} is damaged, or not a Parquet file.") from None


def _with_times_as_text(schema: pyarrow.Schema) -> pyarrow.Schema:
    """Python's own times hold no nanoseconds."""
    return pyarrow.schema(
        each.with_type(pyarrow.string()) if pyarrow.types.is_timestamp(each.type) else each for each in schema
    )


def _cell(value: object) -> object:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
