"""How a checker holds up when items are restyled, or when a real item is changed a little."""

from collections.abc import Sequence
from statistics import fmean

from factsieve.checker import Checker
from factsieve.evaluation.metrics import measure_verdicts
from factsieve.evaluation.report import Edited, Stress
from factsieve.evaluation.trials import blinded
from factsieve.methods.llm_gan.generator import misleading_style, restyle_against_labels, tell_of_skipped
from factsieve.methods.rounds import in_steps
from factsieve.probing.edits import EDITS, edit
from factsieve.probing.styles import restyle_by_rule
from factsieve.runtime.llm import LLM
from factsieve.types import Item, Verdict


def stress(
    checker: Checker, items: Sequence[Item], before: Sequence[Verdict], generator: LLM | None, seed: int
) -> Stress:
    """`items` are labelled, and `before` are their verdicts."""
    if generator:
        generator.announce(len(items))
        written = restyle_against_labels(generator, items)
        tell_of_skipped(written)
        copies = [each.item for each in written]
    else:
        copies = [_copy(item, restyle_by_rule(item.content, misleading_style(item), seed)) for item in items]
    restyled = list(filter(None, copies))
    results = in_steps("Checking restyled items", [*map(blinded, restyled)], checker.check_many)
    return Stress(
        restyled_by=generator.name if generator else "rule",
        restyled=measure_verdicts([item.label for item in restyled], results) if restyled else None,
        edits={kind: found for kind in EDITS if (found := _edited(checker, items, before, kind))},
    )


def _copy(item: Item, text: str | None) -> Item | None:
    return item.model_copy(update={"title": None, "text": text, "synthetic": True}) if text else None


def _edited(checker: Checker, items: Sequence[Item], before: Sequence[Verdict], kind: str) -> Edited | None:
    pairs = [
        (blinded(copy), verdict)
        for item, verdict in zip(items, before, strict=True)
        if item.label == "real" and (copy := _copy(item, edit(item.content, kind)))
    ]
    if not pairs:
        return None
    after = in_steps(f"Checking with another {kind}", [item for item, _ in pairs], checker.check_many)
    return Edited(
        n=len(pairs),
        real_before=fmean(verdict.verdict == "real" for _, verdict in pairs),
        real_after=fmean(verdict.verdict == "real" for verdict in after),
        fake_after=fmean(verdict.verdict == "fake" for verdict in after),
    )
