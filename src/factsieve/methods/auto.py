"""Joining what the library found and what the wording suggests into one verdict. Facts outrank wording."""

from dataclasses import replace
from typing import Any

from factsieve.evaluation.calibration import Calibration
from factsieve.methods.finding import Finding
from factsieve.methods.wording import WordingResult

_NO_FACT_CHECKED = "No fact was checked: this rests on wording alone."


def combine(finding: Finding | None, wording: WordingResult | None, evidence: Calibration | None) -> dict[str, Any]:
    """The fields of a verdict that say what was decided and why. One of the first two must be given."""
    if finding is None:
        assert wording
        return _from_wording(wording)
    p_fake = max_error = None
    if evidence and finding.score is not None:
        p_fake = float(evidence.probability(finding.score))
        if evidence.decide(finding.score):
            max_error = evidence.max_error
        else:
            finding = _withheld(finding, evidence)
    fields = {
        "verdict": finding.verdict,
        "leaning": finding.leaning,
        "p_fake": p_fake,
        "max_error": max_error,
        "basis": finding.basis,
        "reason": finding.reason,
        "explanation": finding.explanation,
        "claims": finding.claims,
        "citations": finding.citations,
        "highlights": [],
        "route": finding.route,
    }
    if wording is None or wording.leaning is None or (finding.final and finding.leaning):
        return fields
    worded = _from_wording(wording)
    route = finding.route + wording.route
    if finding.final:
        leaning = f"{finding.explanation} Its wording alone leans {wording.leaning}."
        borrowed = {key: worded[key] for key in ("leaning", "p_fake", "highlights")}
        return fields | borrowed | {"explanation": leaning, "route": route}
    explanation = f"{finding.explanation} {worded['explanation']}"
    return worded | {
        "explanation": explanation,
        "claims": finding.claims,
        "citations": finding.citations,
        "route": route,
    }


def _withheld(finding: Finding, evidence: Calibration) -> Finding:
    explanation = (
        f"{finding.explanation} But on this model's training data, evidence of this strength was not shown to "
        f"be right {1 - evidence.max_error:.0%} of the time, so it is only a leaning."
    )
    return replace(finding, verdict="unverified", basis="none", reason="unsure", explanation=explanation)


def _from_wording(wording: WordingResult) -> dict[str, Any]:
    return {
        "verdict": wording.verdict,
        "leaning": wording.leaning,
        "p_fake": wording.p_fake,
        "max_error": wording.max_error,
        "basis": "none" if wording.verdict == "unverified" else "wording",
        "reason": wording.reason,
        "explanation": _explain(wording),
        "claims": [],
        "citations": [],
        "highlights": wording.highlights,
        "route": wording.route,
    }


def _explain(wording: WordingResult) -> str:
    if wording.note:
        return wording.note
    match wording.reason:
        case None:
            return f"It is worded like the {wording.verdict} items that the model learned from. {_NO_FACT_CHECKED}"
        case "unfamiliar":
            return "It is unlike the items that the model learned from, so its wording cannot be judged."
        case _:
            return f"Its wording leans {wording.leaning}, but not clearly enough for a verdict."
