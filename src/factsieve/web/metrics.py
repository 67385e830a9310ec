"""Prometheus metrics. No label holds anything that a user wrote."""

from fastapi import Request, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from factsieve.newsroom.records import Check
from factsieve.newsroom.service import Newsroom


class Metrics:
    def __init__(self, newsroom: Newsroom) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Histogram(
            "factsieve_request_seconds", "Time to answer.", ["handler", "status"], registry=registry
        )
        self._checks = Counter(
            "factsieve_checks", "Checks stored, outside batches.", ["method", "verdict", "basis"], registry=registry
        )
        self._together = Histogram(
            "factsieve_checks_together", "Checks done in one call.", buckets=(1, 2, 4, 8, 16, 32), registry=registry
        )
        self._llm_calls = Counter("factsieve_llm_calls", "Calls to the LLM, outside batches.", registry=registry)
        waiting = Gauge("factsieve_checks_waiting", "Checks in the queue.", registry=registry)
        waiting.set_function(lambda: newsroom.waiting)
        newsroom.observers.append(self._note_checks)

    def note_request(self, request: Request, status: int, seconds: float) -> None:
        self._requests.labels(getattr(request.scope.get("route"), "name", None) or "none", status).observe(seconds)

    def response(self) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def _note_checks(self, checks: list[Check]) -> None:
        self._together.observe(len(checks))
        for check in checks:
            self._checks.labels(check.method, check.verdict or "error", check.basis).inc()
            self._llm_calls.inc(check.cost.llm_calls)
