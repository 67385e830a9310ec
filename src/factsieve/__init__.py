"""factsieve says whether a news item is fake, real or not yet verifiable, and shows why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from factsieve.auditing import audit
    from factsieve.checker import Checker
    from factsieve.errors import FactsieveError, InputError
    from factsieve.evaluating import evaluate
    from factsieve.library import Library
    from factsieve.reading import Columns, read_items
    from factsieve.reporting import write_report
    from factsieve.settings import Settings
    from factsieve.training import train
    from factsieve.types import Item, Verdict

# Imported on first use, so that the command line starts at once.
_MODULES = {
    "Checker": "checker",
    "Columns": "reading",
    "FactsieveError": "errors",
    "InputError": "errors",
    "Item": "types",
    "Library": "library",
    "Settings": "settings",
    "Verdict": "types",
    "audit": "auditing",
    "evaluate": "evaluating",
    "read_items": "reading",
    "train": "training",
    "write_report": "reporting",
}

__all__ = [
    "Checker",
    "Columns",
    "FactsieveError",
    "InputError",
    "Item",
    "Library",
    "Settings",
    "Verdict",
    "audit",
    "evaluate",
    "read_items",
    "train",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'factsieve' has no attribute {name!r}")
    return getattr(import_module(f"factsieve.{_MODULES[name]}"), name)
