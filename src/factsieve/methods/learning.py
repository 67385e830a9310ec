"""How each method learns its scorer, and which unseen items it offers for calibration."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from factsieve import progress
from factsieve.errors import ModelUnavailableError
from factsieve.evaluation.splitting import Split, plan_splits, set_aside
from factsieve.methods.resources import Resources
from factsieve.methods.rounds import Round, round_of_calls
from factsieve.methods.screen.fitting import choose_penalty, fit_screen
from factsieve.methods.screen.tuning import fit_screens
from factsieve.methods.second_stage import fine_tunes, with_frozen_encoder, with_tuned_encoder
from factsieve.types import Item

logger = logging.getLogger(__name__)

_STOP_SHARE = 0.1
_FEWEST_FOR_AN_EXPERT = 200
_LEAD_FOR_A_SOFTER_MARGIN = 0.004


Learner = Callable[[Sequence[Item], Sequence[Item], Resources, Path], Iterator[Round]]


def _screen(train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path) -> Iterator[Round]:
    settings = resources.settings
    splits = plan_splits(train, val, settings.seed, settings.split_by)
    with progress.task("Training", len(splits)) as advance:
        for split in splits:
            yield Round(fit_screen(resources.hardened(split.learn), settings.seed), split)
            advance(1)


def _slim(train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path) -> Iterator[Round]:
    from factsieve.methods.slim.fitting import fit_slim

    settings = resources.settings
    learn, tune, held_out = set_aside(train, val, _STOP_SHARE, settings.seed, settings.split_by)
    yield Round(
        fit_slim(resources.hardened(learn), tune, settings, work, resources.budget), Split([*learn, *tune], held_out)
    )


def _auto(train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path) -> Iterator[Round]:
    settings = resources.settings
    splits, better = plan_splits(train, val, settings.seed, settings.split_by), None
    penalty = choose_penalty(*splits[1], settings.seed, _LEAD_FOR_A_SOFTER_MARGIN)
    rounds = list(map(Round, fit_screens(splits, resources, penalty), splits, strict=True))
    if not (settings.second_stage and resources.budget.has_room_for("an encoder or an expert")):
        yield from rounds
        return
    try:
        if resources.has_evidence and len(train) >= _FEWEST_FOR_AN_EXPERT:
            from factsieve.methods.rgpa.learning import try_expert

            better = try_expert(train, val, resources, work)
        elif not fine_tunes(resources):
            better = with_frozen_encoder(rounds, resources, work)
        if not better and fine_tunes(resources):
            better = with_tuned_encoder(rounds, penalty, train, val, resources, work)
    except ModelUnavailableError as error:
        if settings.encoder:
            raise
        logger.warning("%s Training the screen alone.", error)
    yield from better or rounds


def _rgpa(train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path) -> Iterator[Round]:
    from factsieve.methods.rgpa.learning import learn_rgpa

    return learn_rgpa(train, val, resources, work)


def _llm(train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path) -> Iterator[Round]:
    """Nothing is learned but what the LLM's scores mean."""
    from factsieve.methods.llm.direct import Direct, Recipe, shown_by

    settings, llm = resources.settings, resources.needed_llm("The method 'llm' needs an LLM.")
    splits = plan_splits(train, val, settings.seed, settings.split_by)
    split = splits[0] if len({item.label for item in splits[0].held_out}) == 2 else splits[1]
    helper = fit_screen(split.learn, settings.seed) if settings.prompt == "supericl" else None
    reads_evidence = settings.prompt.startswith("evidence") and resources.has_evidence
    recipe = Recipe(
        prompt=settings.prompt, llm=llm.name, with_evidence=reads_evidence, shown=shown_by(settings.prompt, settings)
    )
    llm.announce(min(len(split.held_out), settings.llm_sample))
    yield round_of_calls(Direct(recipe, helper).using(resources).scorer, split, settings)


def _llm_gan(train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path) -> Iterator[Round]:
    from factsieve.methods.llm_gan.learning import learn_llm_gan

    return learn_llm_gan(train, val, resources, work)


LEARNERS: dict[str, Learner] = {
    "auto": _auto,
    "screen": _screen,
    "slim": _slim,
    "rgpa": _rgpa,
    "llm": _llm,
    "llm-gan": _llm_gan,
}
