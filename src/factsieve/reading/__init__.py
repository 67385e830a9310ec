"""Files and in-memory rows, turned into items."""

from factsieve.reading.batches import read_items
from factsieve.reading.columns import USUAL_COLUMNS, Columns
from factsieve.reading.loading import Source, load_entries, load_labelled

__all__ = ["USUAL_COLUMNS", "Columns", "Source", "load_entries", "load_labelled", "read_items"]
