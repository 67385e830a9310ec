"""Joining what the library found and what the wording suggests into one verdict. Facts outrank wording."""

from dataclasses import replace
from typing import Any

from factsieve.evaluation.calibration import Calibration
from factsieve.methods.account import Account
from factsieve.methods.finding import Finding
from factsieve.methods.wording import WordingResult

_NO_FACT_CHECKED = "No fact was checked: this rests on wording alone."
NO_QUOTE = "No verified quote backs that, so it is only a leaning."
_WITHHELD = {
    "conflict": "Yet on the training data such a score leaned {}, so it stays unverified.",
    "unsure": "In all it leans {}, but not clearly enough for a verdict.",
    "unfamiliar": "But it is unlike the items that the model learned from, so it only leans {}.",
}

Decision = dict[str, Any]
"""The fields of a verdict that say what was decided and why."""


def combine(finding: Finding | None, wording: WordingResult | None, evidence: Calibration | None) -> Decision:
    """One of the first two must be given."""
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
        "patterns": None,
        "cost": wording.account.cost if wording and wording.account else None,
        "error": None,
    }
    if wording and wording.account and wording.account.error and not finding.final:
        return _from_wording(wording)
    # The expert has read the passages too, and knows better than the router what a weak sign in them means.
    weighed = finding.reason == "unsure" and wording is not None and wording.account is not None
    if wording is None or wording.leaning is None or (finding.final and finding.leaning and not weighed):
        return fields
    worded = _from_wording(wording)
    route = finding.route + worded["route"]
    if finding.final:
        leaning = (
            f"{finding.explanation} {'The model' if wording.account else 'Its wording'} alone leans {wording.leaning}."
        )
        borrowed = {key: worded[key] for key in ("leaning", "p_fake", "highlights", "patterns")}
        return fields | borrowed | {"explanation": leaning, "route": route}
    explanation = f"{finding.explanation} {worded['explanation']}"
    cited = {citation.id for citation in finding.citations}
    return worded | {
        "reason": "outage" if finding.reason == "outage" and worded["reason"] else worded["reason"],
        "explanation": explanation,
        "claims": finding.claims,
        "citations": finding.citations + [each for each in worded["citations"] if each.id not in cited],
        "route": route,
    }


def _withheld(finding: Finding, evidence: Calibration) -> Finding:
    explanation = (
        f"{finding.explanation} But on this model's training data, evidence of this strength was not shown to "
        f"be right {1 - evidence.max_error:.0%} of the time, so it is only a leaning."
    )
    return replace(finding, verdict="unverified", basis="none", reason="unsure", explanation=explanation)


def _from_wording(wording: WordingResult) -> Decision:
    decision = {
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
        "patterns": None,
        "cost": None,
        "error": None,
    }
    return decision | _accounted(wording, wording.account) if wording.account else decision


def _accounted(wording: WordingResult, account: Account) -> Decision:
    if wording.note:
        return {"cost": account.cost, "error": account.error}
    backed = account.backs == wording.verdict
    if wording.reason:
        ending = _WITHHELD[wording.reason].format(wording.leaning) if wording.p_fake is not None else NO_QUOTE
    else:
        ending = "" if backed else f"On the training data, such a result meant {wording.verdict}. No fact was verified."
    return {
        "basis": "none" if wording.reason else "evidence" if backed else account.basis,
        "explanation": f"{account.explanation} {ending}".strip(),
        "citations": account.citations,
        "route": account.route + wording.route,
        "patterns": account.patterns,
        "cost": account.cost,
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
