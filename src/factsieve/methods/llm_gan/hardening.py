"""Restyled copies and forgeries of training items, so that the cheap models do not learn style alone."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from factsieve.evaluation.trials import random_rows
from factsieve.methods.llm_gan.generator import forge, restyle_against_labels, tell_of_skipped
from factsieve.methods.rounds import in_steps
from factsieve.runtime.llm import LLM
from factsieve.settings import Settings
from factsieve.text.language import detect_language
from factsieve.text.words import information, split_words
from factsieve.types import Item

# Few items need many grafts each before style stops telling their labels.
_GRAFTS_IN_ALL, _FEWEST_GRAFTS, _MOST_GRAFTS = 12_000, 2, 8
_READ_CHARACTERS = 6000


class _Parsed(NamedTuple):
    words: list[str]
    """Those that carry content."""
    joints: list[str]
    """What stands before each, and after the last: function words, punctuation and spacing."""


class Hardener:
    """An item's copies are learned from only where it is."""

    def __init__(self, items: Sequence[Item], settings: Settings, generator: LLM | None) -> None:
        self._seed = settings.seed
        self._parsed = {id(item): _parse(item.content[:_READ_CHARACTERS]) for item in items}
        self._written = _written_by(generator, items, settings) if generator else {}
        self._grafts = min(max(_GRAFTS_IN_ALL // len(items), _FEWEST_GRAFTS), _MOST_GRAFTS)
        count = self._grafts * len(items) + sum(map(len, self._written.values()))
        self.note = f"Hardened with {count:,} synthetic items, none of which was calibrated on."

    def extend(self, items: Sequence[Item]) -> list[Item]:
        """A graft puts an item's content words into the sentences of another, most often one with the other label.

        Were it always so, a model would learn that the wrong style is a sign of the right label.
        """
        dice = random.Random(self._seed)
        donors = {label: [item for item in items if item.label != label] for label in {item.label for item in items}}
        grafts = [
            self._graft(item, dice.choice(items if number % 2 else donors[item.label]))
            for item in items
            for number in range(self._grafts)
        ]
        written = [copy for item in items for copy in self._written.get(id(item), ())]
        return [*items, *(graft for graft in grafts if graft.text), *written]

    def _graft(self, item: Item, donor: Item) -> Item:
        *joints, ending = self._parsed[id(donor)].joints
        text = "".join(joint + word for joint, word in zip(joints, self._parsed[id(item)].words, strict=False))
        return item.model_copy(update={"title": None, "text": text and text + ending, "synthetic": True})


def _parse(text: str) -> _Parsed:
    language = detect_language(text)
    words = [word for word in split_words(text) if information(word.text, language)]
    gaps = zip([0, *(word.end for word in words)], [*(word.start for word in words), len(text)], strict=True)
    return _Parsed([word.text for word in words], [text[start:end] for start, end in gaps])


def _written_by(generator: LLM, items: Sequence[Item], settings: Settings) -> dict[int, list[Item]]:
    allowed = [item for item in items if not (item.private and generator.is_remote)]
    sample = [allowed[row] for row in random_rows(len(allowed), settings.llm_sample, settings.seed)]
    real = [item for item in sample if item.label == "real"]
    generator.announce(len(sample) + len(real))
    written = restyle_against_labels(generator, sample)
    written += in_steps("Forging", real, lambda some: forge(generator, some), lambda each: each.error)
    tell_of_skipped(written)
    copies: dict[int, list[Item]] = {}
    for source, each in zip([*sample, *real], written, strict=True):
        copies.setdefault(id(source), []).extend([each.item] if each.item else [])
    return copies
