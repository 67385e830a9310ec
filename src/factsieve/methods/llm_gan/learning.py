"""Training LLM-GAN."""

import logging
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from factsieve.errors import InputError
from factsieve.evaluation.splitting import Split, set_aside
from factsieve.methods.llm_gan.detector import Detector
from factsieve.methods.llm_gan.game import Game
from factsieve.methods.llm_gan.generator import prompt_language
from factsieve.methods.llm_gan.strategy import Strategy
from factsieve.methods.resources import Resources
from factsieve.methods.rounds import Round, round_of_calls
from factsieve.methods.slim.defaults import main_language
from factsieve.runtime.llm import llm_for
from factsieve.types import Item

logger = logging.getLogger(__name__)

_VALIDATION_SHARE = 0.2


def learn_llm_gan(train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path) -> Iterator[Round]:
    settings, detector = resources.settings, resources.needed_llm("The method 'llm-gan' needs an LLM.")
    learn, tune, held_out = set_aside(train, val, _VALIDATION_SHARE, settings.seed, settings.split_by)
    random = np.random.default_rng(settings.seed)

    def shuffled(items: Sequence[Item], label: str | None = None) -> list[Item]:
        return [items[row] for row in random.permutation(len(items)) if label in (None, items[row].label)]

    in_turn = chain.from_iterable(zip_longest(shuffled(tune, "fake"), shuffled(tune, "real")))
    game = Game(
        generator=(llm_for("generator", settings) or detector).insisting(),
        detector=detector.insisting(),
        reflector=(llm_for("reflector", settings) or detector).insisting(),
        settings=settings,
        real_news=shuffled(_public(resources.real_news or learn), "real"),
        labelled=shuffled(_public(learn)),
        validation=list(filter(None, in_turn))[: settings.gan_validation],
    )
    detector.announce(game.expected_calls + min(len(held_out), settings.llm_sample))
    language = prompt_language(main_language([item.content for item in train]))
    strategy = game.play(Strategy(llm=detector.name, language=language, versions=[]), work)
    logger.warning("The model folder will hold the LLM's strategies, which may quote training texts.")
    yield round_of_calls(Detector(strategy, detector), Split([*learn, *tune], held_out), settings)


def _public(items: Sequence[Item]) -> list[Item]:
    """A strategy may quote what it was learned from, and goes to whichever LLM is named later."""
    if public := [item for item in items if not item.private]:
        return public
    raise InputError("A strategy may quote the rows that it is learned from, so it needs some that are not private.")
