"""`auto` asks a language model only about what everything else left unverified."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import expit

from factsieve.evaluation.calibration import Calibration
from factsieve.methods.account import Account
from factsieve.methods.auto import NO_QUOTE, Decision
from factsieve.methods.blend import Blend
from factsieve.methods.dossier import gather, opened
from factsieve.methods.finding import Finding
from factsieve.methods.llm.direct import ask_directly
from factsieve.methods.resources import Resources
from factsieve.methods.wording import WordingResult
from factsieve.types import Item, RouteStep


def consult(items: Sequence[Item], resources: Resources) -> list[Account]:
    assert resources.llm
    dossiers = gather(items, resources, top_cases=0, top_evidence=resources.settings.top_evidence)
    return ask_directly(resources.llm, "evidence-pattern", dossiers, resources.strategy or "")


def _is_open(decision: Decision, finding: Finding | None) -> bool:
    """A conflict, a mixed rating or a denial stays unverified whatever an LLM thinks."""
    barred = finding and finding.final and finding.reason != "unsure"
    return decision["reason"] in ("no_match", "unsure", "unfamiliar") and not barred


@dataclass(frozen=True)
class SecondOpinion:
    resources: Resources
    blend: Blend | None = None
    """How wording and this LLM add up, if validation showed that it helps."""
    calibration: Calibration | None = None
    bounded: bool = True

    def revise(
        self,
        items: Sequence[Item],
        decisions: Sequence[Decision],
        findings: Sequence[Finding | None],
        wordings: Sequence[WordingResult | None],
    ) -> list[Decision]:
        revised = list(decisions)
        rows = [at for at in range(len(items)) if _is_open(decisions[at], findings[at])]
        rows = [at for at in rows if not self.resources.keeps_back(items[at].private) and opened(items[at]).text]
        for at, opinion in zip(rows, consult([items[at] for at in rows], self.resources), strict=True):
            finding, wording = findings[at], wordings[at]
            may_add = wording and not (finding and finding.final)
            revised[at] = self._revised(decisions[at], opinion, wording.log_odds if wording and may_add else None)
        return revised

    def _revised(self, decision: Decision, opinion: Account, wording: float | None) -> Decision:
        spent = {"cost": decision["cost"] + opinion.cost if decision["cost"] else opinion.cost}
        if opinion.error:
            return decision | spent | {"error": opinion.error}
        side = "fake" if opinion.log_odds > 0 else "real"
        quoted = {(each.id, each.quote) for each in opinion.citations}
        leads = [each for each in decision["citations"] if (each.id, each.quote) not in quoted]
        counts = opinion.backs or not decision["leaning"] or (self.blend and wording is not None)
        step = RouteStep(stage="llm", score=float(expit(opinion.log_odds)) if counts else None, threshold=None)
        revised = decision | spent | {"citations": opinion.citations + leads, "route": [*decision["route"], step]}
        explanation = f"{decision['explanation']} {opinion.explanation}".strip()
        if opinion.backs:
            settled = {"verdict": side, "leaning": side, "basis": "evidence", "reason": None}
            return revised | settled | {"explanation": opinion.explanation, "p_fake": None, "highlights": []}
        if self.blend and self.calibration and wording is not None:
            score = self.blend.of(wording, opinion.log_odds)
            return revised | self._weighed(score, self.calibration, explanation)
        if decision["leaning"]:
            return revised | {
                "explanation": f"{explanation} Nothing shows that it can be trusted here, so it is not counted."
            }
        return revised | {"leaning": side, "explanation": f"{explanation} {NO_QUOTE}"}

    def _weighed(self, score: float, calibration: Calibration, explanation: str) -> Decision:
        p_fake = float(calibration.probability(score))
        leaning = "fake" if p_fake > 0.5 else "real"
        weighed = f"{explanation} Weighed as on validation data, the two"
        if not calibration.decide(score):
            return {"leaning": leaning, "p_fake": p_fake, "explanation": f"{weighed} lean {leaning}."}
        settled = {
            "verdict": leaning,
            "basis": "llm",
            "reason": None,
            "max_error": calibration.max_error if self.bounded else None,
        }
        said = f"{weighed} make it {leaning}. No fact was verified."
        return settled | {"leaning": leaning, "p_fake": p_fake, "explanation": said}
