"""Limits on how often something may be asked. Each process counts for itself."""

from limits import RateLimitItemPerMinute, storage, strategies

from factsieve.errors import BusyError


class Rate:
    def __init__(self, per_minute: int, things: str) -> None:
        self._limit, self._things = RateLimitItemPerMinute(per_minute), things
        self._counter = strategies.FixedWindowRateLimiter(storage.MemoryStorage())

    def count(self, *who: str) -> None:
        if not self._counter.hit(self._limit, *who):
            raise BusyError(f"That is over the limit of {self._limit.amount:,} {self._things} a minute. Wait a little.")
