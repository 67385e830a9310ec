"""What training and evaluating both need in order to try a pipeline on labelled items."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factsieve.settings import Settings
from factsieve.types import Item


def settings_with(settings: Settings | None, overrides: dict[str, Any], *, use_home: bool) -> Settings:
    if settings is None:
        return Settings.load(use_home=use_home, **overrides)
    given = {key: value for key, value in overrides.items() if value is not None}
    checked = Settings.load(use_home=False, **given)
    return settings.model_copy(update={key: getattr(checked, key) for key in given})


def as_sources(paths: str | Path | Sequence[str | Path]) -> Sequence[str | Path]:
    """A lone string is one path, not a sequence of characters."""
    return [paths] if isinstance(paths, str | Path) else list(paths)


def random_rows(count: int, most: int, seed: int) -> NDArray[np.int64]:
    """Up to `most` positions, in order. They are random because files are often sorted by label."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def blinded(item: Item) -> Item:
    return item.model_copy(update={"label": None, "rating": None})
