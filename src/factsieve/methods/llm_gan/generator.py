"""The generator: forged and restyled items, for training and stress tests only."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

import regex

from factsieve.methods.dossier import Dossier, opened
from factsieve.methods.prompting import compose
from factsieve.methods.rounds import in_steps
from factsieve.runtime.llm import LLM, Answer, Field
from factsieve.text.language import CHINESE
from factsieve.text.sentences import split_sentences
from factsieve.text.words import letters, split_words
from factsieve.types import Item, Label

logger = logging.getLogger(__name__)

Style = Literal["tabloid", "sober"]

_OPENING_BYTES = 1200
_SPARE_WORDS = 10
_FEWEST_WORDS = 3
_LEAST_TEMPERATURE = 0.7
_REFUSAL = regex.compile(
    r"(?i)^\W*(?:(?:i'm |i am )?sorry|as an ai|i (?:can ?not|can't|won't|will not|am unable|apologi[sz]e)"
    r"|(?:很|非常)?抱歉|对不起|我(?:不能|无法))"
)


class Written(NamedTuple):
    item: Item | None
    """Marked synthetic. None if it was skipped."""
    skipped: Literal["refused", "unchanged"] | None = None
    how: str = ""
    error: str | None = None


def prompt_language(language: str) -> Literal["en", "zh"]:
    return "zh" if language == CHINESE else "en"


def misleading_style(item: Item) -> Style:
    return "sober" if item.label == "fake" else "tabloid"


def opening_of(item: Item) -> Item:
    """Whole sentences, few enough for an LLM to write again."""
    text = item.content.strip()[:_OPENING_BYTES]
    ends = [span.end for span in split_sentences(text) if len(text[: span.end].encode()) <= _OPENING_BYTES]
    return item.model_copy(update={"title": None, "text": text[: max(ends, default=_OPENING_BYTES // 3)]})


def forge(llm: LLM, items: Sequence[Item], strategy: str = "") -> list[Written]:
    """Equation 1 of the paper."""
    dossiers = [opened(opening_of(item)) for item in items]
    answers = _write(llm, "forge", dossiers, [{"own_strategy": strategy}] * len(items), Field("how", words=30))
    return [_written(answer, dossier, "fake") for answer, dossier in zip(answers, dossiers, strict=True)]


def restyle(llm: LLM, items: Sequence[Item], styles: Sequence[Style]) -> list[Written]:
    """Each keeps its label."""
    dossiers = [opened(opening_of(item)) for item in items]
    answers = _write(llm, "restyle", dossiers, [{"style": style} for style in styles])
    return [_written(answer, each, each.item.label) for answer, each in zip(answers, dossiers, strict=True)]


def restyle_against_labels(llm: LLM, items: Sequence[Item]) -> list[Written]:
    return in_steps(
        "Restyling", items, lambda some: restyle(llm, some, [*map(misleading_style, some)]), lambda each: each.error
    )


def tell_of_skipped(written: Sequence[Written]) -> None:
    counts = Counter(each.skipped for each in written)
    logger.log(
        logging.INFO if 2 * counts[None] > len(written) else logging.WARNING,
        "The LLM wrote %d items. Skipped: %d refused, %d unchanged.",
        *(counts[None], counts["refused"], counts["unchanged"]),
    )


def _write(
    llm: LLM, prompt: str, dossiers: Sequence[Dossier], values: Sequence[dict[str, str]], *further: Field
) -> list[Answer]:
    # One length for all, so that they share their instructions.
    words = max((len(list(split_words(each.text))) for each in dossiers), default=0) + _SPARE_WORDS
    fields = [Field("rewritten", words=words), *further]
    questions = [
        compose(llm, f"llm_gan/prompts/{prompt_language(dossier.language)}/{prompt}", fields, dossier, **own)
        for dossier, own in zip(dossiers, values, strict=True)
    ]
    # With no chance in it, a model tends to copy its source.
    return llm.ask([each._replace(temperature=max(each.temperature, _LEAST_TEMPERATURE)) for each in questions])


def _written(answer: Answer, source: Dossier, label: Label | None) -> Written:
    if answer.error:
        return Written(None, "refused", error=None if answer.refused else answer.error)
    text = answer.values["rewritten"]
    refuses = _REFUSAL.search(text) and not _REFUSAL.search(source.text)
    if refuses or len(list(split_words(text))) < _FEWEST_WORDS:
        return Written(None, "refused")
    if letters(text) in letters(source.text):
        return Written(None, "unchanged")
    item = source.item.model_copy(update={"text": text, "label": label, "rating": None, "synthetic": True})
    return Written(item, how=answer.values.get("how", ""))
