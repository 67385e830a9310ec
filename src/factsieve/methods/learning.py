"""How each method learns its scorer, and which unseen items it offers for calibration."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import cast

import numpy as np

from factsieve import progress
from factsieve.errors import InputError, ModelUnavailableError
from factsieve.evaluation.splitting import Split, plan_splits, set_aside
from factsieve.methods.resources import Resources
from factsieve.methods.rounds import Round, round_of_calls
from factsieve.methods.screen import Screen
from factsieve.methods.screen.fitting import choose_penalty, fit_screen
from factsieve.methods.screen.tuning import fit_screens
from factsieve.types import Item

logger = logging.getLogger(__name__)

_STOP_SHARE = 0.1
_TUNE_SHARE = 0.2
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
    rounds = list(map(Round, fit_screens(splits, resources, penalty), splits))
    if not (settings.second_stage and resources.budget.has_room_for("an encoder or an expert")):
        yield from rounds
        return
    try:
        if resources.has_evidence and len(train) >= _FEWEST_FOR_AN_EXPERT:
            from factsieve.methods.rgpa.learning import try_expert

            better = try_expert(train, val, resources, work)
        better = better or _with_second_stage(rounds, penalty, train, val, resources, work)
    except ModelUnavailableError as error:
        if settings.encoder:
            raise
        logger.warning("%s Training the screen alone.", error)
    yield from better or rounds


def _with_second_stage(
    screens: list[Round], penalty: float, train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path
) -> list[Round] | None:
    from factsieve.methods import handover
    from factsieve.methods.cascade import Cascade

    settings, vote_weight = resources.settings, cast(Screen, screens[0].scorer).vote_weight or None
    try:
        learn, tune, held_out = set_aside(train, val, _TUNE_SHARE, settings.seed, settings.split_by)
    except InputError:
        logger.info("Too few rows can be set aside to test an encoder on, so the screen works alone.")
        return None
    screen = fit_screen(resources.hardened(learn), settings.seed, penalty, vote_weight=vote_weight)
    screen_scores = screen.score(tune).log_odds
    is_fake = np.array([item.label == "fake" for item in tune])
    if not handover.has_room_to_help(screen_scores, is_fake):
        logger.info("The screen makes too few held-out mistakes to test an encoder on, so it works alone.")
        return None
    from factsieve.methods.slim.fitting import fit_slim

    if not resources.budget.has_room_for("an encoder"):
        return None
    logger.info("Trying an encoder on what the screen is unsure of. To skip this, use --set second_stage=false.")
    slim = fit_slim(resources.hardened(learn), tune, settings, work, resources.budget)
    unsure = [tune[at] for at in np.flatnonzero(handover.unsure(screen_scores))]
    blend = handover.fit_handover(screen_scores, slim.score(unsure).log_odds, is_fake)
    if blend is None:
        logger.info("The encoder did not help on held-out items, so the screen works alone.")
        slim.forget()
        return None
    logger.info("The encoder helps, so it will read the items that the screen is least sure of.")
    # The encoder has seen most folds, so there the screen alone, the weaker judge, stands in for the pair.
    unseen = set(map(id, held_out))
    return [
        Round(Cascade(cast(Screen, scorer), slim, blend), split)
        if unseen.issuperset(map(id, split.held_out)) or split.learn is train
        else Round(scorer, split)
        for scorer, split, _ in screens
    ]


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
