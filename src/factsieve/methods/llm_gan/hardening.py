"""Restyled copies and forgeries of training items, so that the cheap models do not learn style alone."""

import logging
from collections import Counter
from collections.abc import Sequence

from factsieve.errors import InputError
from factsieve.evaluation.trials import random_rows
from factsieve.methods.llm_gan.generator import Written, forge, restyle
from factsieve.methods.rounds import in_steps
from factsieve.runtime.llm import LLM
from factsieve.settings import Settings
from factsieve.text.styles import STYLES, Style, restyle_by_rule
from factsieve.types import Item

logger = logging.getLogger(__name__)


def misleading_style(item: Item) -> Style:
    return "sober" if item.label == "fake" else "tabloid"


def ruled_copy(item: Item, style: Style, seed: int) -> Item | None:
    text = restyle_by_rule(item.content, style, seed)
    return item.model_copy(update={"title": None, "text": text, "synthetic": True}) if text else None


def copies_of(items: Sequence[Item], settings: Settings, generator: LLM | None) -> dict[int, list[Item]]:
    """By the `id()` of their source, so that a copy is learned from only where its source is."""
    # The rules give every item both styles, or their stock phrases would give the label away.
    ruled = {id(item): (ruled_copy(item, style, settings.seed) for style in STYLES) for item in items}
    copies = {source: list(filter(None, own)) for source, own in ruled.items()}
    if generator:
        allowed = [item for item in items if not (item.private and generator.is_remote)]
        sample = [allowed[row] for row in random_rows(len(allowed), settings.llm_sample, settings.seed)]
        real = [item for item in sample if item.label == "real"]
        generator.announce(len(sample) + len(real))
        written: list[Written] = in_steps(
            "Restyling",
            sample,
            lambda some: restyle(generator, some, [*map(misleading_style, some)]),
            lambda each: each.error,
        )
        written += in_steps("Forging", real, lambda some: forge(generator, some), lambda each: each.error)
        for source, each in zip([*sample, *real], written, strict=True):
            copies[id(source)] += [each.item] if each.item else []
        skipped = Counter(each.skipped for each in written)
        logger.info(
            "The LLM wrote %d items. Skipped: %d refused, %d unchanged.",
            skipped[None],
            skipped["refused"],
            skipped["unchanged"],
        )
    if not any(copies.values()):
        raise InputError("Without an LLM, --harden restyles only English and Chinese. Name one with --llm.")
    return copies
