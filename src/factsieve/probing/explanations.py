"""The quality of explanations: by an LLM's scores, and by two measures that need no judge."""

import random
from collections.abc import Sequence
from statistics import fmean

from factsieve.checker import Checker
from factsieve.evaluation.report import Deletion
from factsieve.evaluation.trials import blinded
from factsieve.library import Library
from factsieve.methods.dossier import opened
from factsieve.methods.prompting import compose
from factsieve.methods.rounds import in_steps
from factsieve.runtime.llm import LLM, Field
from factsieve.text.sentences import Span
from factsieve.text.words import split_words
from factsieve.types import Highlight, Item, Verdict

# The nine of LLM-GAN's Table 2. The paper gives only their names.
CRITERIA = {
    "relevance": "it bears on whether the item is fake",
    "fairness": "it weighs the case for real and for fake alike",
    "accuracy": "it leads to the true label",
    "fact_checking": "it tests the item's facts against sources or knowledge",
    "integrity": "it leaves out nothing that matters",
    "context": "it understands the item's setting",
    "clarity": "it is clear and coherent",
    "consistency": "it contradicts neither itself nor the item",
    "updates": "it minds dates and later developments",
}
_SCALE = tuple("1234567")


def judge_explanations(judge: LLM, items: Sequence[Item], verdicts: Sequence[Verdict]) -> dict[str, float]:
    """The mean score on each criterion."""
    fields = [Field(name, _SCALE) for name in CRITERIA]
    questions = [
        compose(
            judge,
            "llm_gan/prompts/score-explanation",
            fields,
            opened(item),
            criteria=CRITERIA,
            label=item.label,
            verdict=verdict.verdict,
            explanation=_as_shown(verdict),
        )
        for item, verdict in zip(items, verdicts, strict=True)
        if not verdict.error and not (item.private and judge.is_remote)
    ]
    judge.announce(len(questions))
    answers = [
        each for each in in_steps("Judging explanations", questions, judge.ask, lambda a: a.error) if not each.error
    ]
    return {name: fmean(answer.mean(name) for answer in answers) for name in CRITERIA} if answers else {}


def _as_shown(verdict: Verdict) -> str:
    words = ", ".join(verdict.text[each.start : each.end] for each in _decisive(verdict))
    return f"{verdict.explanation} Telling words: {words}." if words else verdict.explanation


def share_of_quotes_verified(verdicts: Sequence[Verdict], library: Library | None, dropped: int) -> float | None:
    """Each quote that decided something is looked up again. `dropped` are those that an LLM made up."""
    quotes = [each for verdict in verdicts for each in verdict.citations if each.stance != "related"]
    sources = library.with_ids({each.id for each in quotes}) if library else {}
    found = sum(any(each.quote in entry.text for entry in sources.get(each.id, ())) for each in quotes)
    return found / (len(quotes) + dropped) if quotes or dropped else None


def delete_highlights(
    checker: Checker, items: Sequence[Item], verdicts: Sequence[Verdict], seed: int
) -> Deletion | None:
    """How far the leaning's probability falls without the highlighted words, and without as many random ones."""
    marked = [
        (item, each) for item, each in zip(items, verdicts, strict=True) if each.p_fake is not None and _decisive(each)
    ]
    dice, variants = random.Random(seed), []
    for item, verdict in marked:
        spans = [Span(each.start, each.end) for each in _decisive(verdict)]
        words = [Span(word.start, word.end) for word in split_words(verdict.text)]
        count = sum(any(word.start < span.end and span.start < word.end for span in spans) for word in words)
        variants += [_without(item, spans), _without(item, dice.sample(words, count))]
    after = in_steps("Deleting words", variants, checker.check_many)
    falls = [
        (_fall(verdict, highlighted), _fall(verdict, at_random))
        for (_, verdict), highlighted, at_random in zip(marked, after[::2], after[1::2], strict=True)
    ]
    if not falls:
        return None
    return Deletion(n=len(falls), highlighted=fmean(pair[0] for pair in falls), random=fmean(pair[1] for pair in falls))


def _decisive(verdict: Verdict) -> list[Highlight]:
    return [each for each in verdict.highlights if (each.weight > 0) == (verdict.leaning == "fake")]


def _without(item: Item, spans: Sequence[Span]) -> Item:
    """Offsets count in the title and the text together, and each keeps its field."""
    gone = {at for span in spans for at in range(*span)}

    def kept(text: str, start: int) -> str:
        return "".join(character for at, character in enumerate(text, start) if at not in gone)

    changed = {"title": item.title and kept(item.title, 0), "text": kept(item.text, len(item.content) - len(item.text))}
    return blinded(item).model_copy(update=changed)


def _fall(before: Verdict, after: Verdict) -> float:
    """With no words left there is no score, which counts as even odds."""
    change = (before.p_fake or 0.0) - (0.5 if after.p_fake is None else after.p_fake)
    return change if before.leaning == "fake" else -change
