"""Outside sources that `--web` searches."""

from factsieve.library.web.source import OutageError, WebSource

__all__ = ["OutageError", "WebSource"]
