"""How long training may take."""

import logging
import math
import time
from dataclasses import dataclass, field
from typing import Self

from factsieve.settings import Settings

logger = logging.getLogger(__name__)

USUAL_MINUTES = 30
_SMALLEST_SCALE = 2 / USUAL_MINUTES
"""Loading and compiling an encoder alone can take a minute."""
_SHARE_FOR_LEARNING = 0.75
"""The rest is for calibrating and saving."""


@dataclass(frozen=True)
class Budget:
    """Work is sized by the minutes, so that a command repeats. The clock only cuts an overrun short."""

    minutes: float | None = None
    started: float = field(default_factory=time.monotonic)

    @classmethod
    def of(cls, method: str, settings: Settings) -> Self:
        if settings.time_budget and method not in ("auto", "slim", "screen"):
            logger.warning("A time budget cannot bound the method '%s'. Lower its samples or rounds instead.", method)
            return cls()
        is_default = method == "auto" and not settings.model_fields_set & {"encoder", "encoder_layers", "epochs"}
        return cls(settings.time_budget or (USUAL_MINUTES if is_default else None))

    @property
    def scale(self) -> float:
        return (self.minutes or USUAL_MINUTES) / USUAL_MINUTES

    def has_room_for(self, stage: str) -> bool:
        """Says so if not."""
        if spent := time.monotonic() > self.deadline(0.5) or self.scale < _SMALLEST_SCALE:
            logger.info("The time budget leaves no room to try %s.", stage)
        return not spent

    def deadline(self, share: float = _SHARE_FOR_LEARNING) -> float:
        """On the monotonic clock."""
        return self.started + 60 * share * self.minutes if self.minutes else math.inf
