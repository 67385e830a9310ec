"""Results by the route that decided them, and patterns by label."""

from collections import Counter, defaultdict

from factsieve.evaluation.report import RouteShare
from factsieve.types import DEVIANT_BELOW, Label, Verdict


def deciding_stage(verdict: Verdict) -> str:
    if verdict.error:
        return "error"
    scored = [step.stage for step in verdict.route if step.score is not None and step.stage != "guard"]
    return scored[-1] if scored else "none"


class Breakdown:
    """Counts labelled items as their verdicts come."""

    def __init__(self) -> None:
        self._routed: Counter[str] = Counter()
        self._right: Counter[str] = Counter()
        self._scored: Counter[tuple[str, Label]] = Counter()
        self._deviant: Counter[tuple[str, Label]] = Counter()

    def add(self, verdict: Verdict, label: Label) -> None:
        stage = deciding_stage(verdict)
        self._routed[stage] += 1
        self._right[stage] += verdict.leaning == label
        deviant = {name: score < DEVIANT_BELOW for name, score in verdict.patterns or () if score is not None}
        for name, found in (deviant | {"any": any(deviant.values())} if deviant else {}).items():
            self._scored[name, label] += 1
            self._deviant[name, label] += found

    @property
    def routes(self) -> dict[str, RouteShare]:
        return {
            stage: RouteShare(n=count, share=count / self._routed.total(), accuracy=self._right[stage] / count)
            for stage, count in sorted(self._routed.items())
        }

    @property
    def patterns(self) -> dict[str, dict[Label, float]]:
        shares: dict[str, dict[Label, float]] = defaultdict(dict)
        for (name, label), count in self._scored.items():
            shares[name][label] = self._deviant[name, label] / count
        return dict(shares)
