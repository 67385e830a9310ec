"""Training RGPA, and trying its expert for `auto`."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from factsieve.evaluation.calibration import fit_sigmoid
from factsieve.evaluation.splitting import Split
from factsieve.evaluation.trials import are_fake
from factsieve.methods.blend import fit_blend
from factsieve.methods.cascade import Cascade
from factsieve.methods.dossier import Signal, add_cases
from factsieve.methods.resources import Resources
from factsieve.methods.rgpa.examples import KEPT_CHARACTERS, Example, Examples
from factsieve.methods.rgpa.expert_training import Trained, train_expert
from factsieve.methods.rgpa.planning import choose, try_every_path
from factsieve.methods.rgpa.routing import Plan, Scale, judge_for, route, set_out
from factsieve.methods.rgpa.scorer import Rgpa, as_scored, require_a_third_path, routing_of
from factsieve.methods.rounds import Round, in_steps
from factsieve.methods.wording import Scored, Scorer
from factsieve.types import Item

logger = logging.getLogger(__name__)

_TUNE_EVERY = 3
_MOST_CALLS_TO_TUNE, _MOST_CALLS_TO_ROUTE = 5, 3


def learn_rgpa(train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path) -> Iterator[Round]:
    settings, llm = resources.settings, resources.llm
    plan = Plan(routing=routing_of(settings), judge=llm.name if llm else None, strategy=resources.strategy or "")
    require_a_third_path(plan)
    by_llm = settings.descriptions == "llm" if settings.descriptions else bool(llm)
    trained = train_expert(train, val, resources, work, by_llm=by_llm)
    is_fake = are_fake(trained.items)
    expert = trained.log_odds
    plan.scales = {"expert": Scale(*fit_sigmoid(expert, is_fake))}
    for dossier, account in zip(trained.dossiers, trained.accounts, strict=True):
        dossier.signal = Signal(plan.scale("expert").of(account.log_odds), account.patterns)

    def tuned(plan: Plan, rows: list[int]) -> Plan:
        judge = judge_for(plan, resources)
        trials = in_steps(
            "Searching the thresholds",
            [trained.dossiers[row] for row in rows],
            lambda some: try_every_path(some, plan, judge),
            lambda trial: trial.error,
        )
        rows = [row for row, trial in zip(rows, trials, strict=True) if not trial.error]
        return choose(plan, [trial for trial in trials if not trial.error], expert[rows], is_fake[rows])

    samples = _samples(trained, resources, max(settings.routed_sample, settings.llm_sample if llm else 0))
    tune = _to_tune_on(samples)
    embedded = tuned(plan.model_copy(update={"judge": None, "strategy": ""}), tune)
    if llm:
        few, plan.first = _first(samples, settings.llm_sample), embedded
        rows = _to_tune_on(few)
        llm.announce(_MOST_CALLS_TO_TUNE * len(rows) + _MOST_CALLS_TO_ROUTE * (sum(map(len, few)) - len(rows)))
        journeys = set_out([trained.dossiers[row] for row in rows], plan, resources)
        plan = tuned(plan, [row for row, journey in zip(rows, journeys, strict=True) if not journey.account])
        samples = few if plan.judge_has_a_say else samples
    else:
        plan = embedded
    scorer = Rgpa(plan, trained.expert, _examples(trained, train), resources)
    logger.warning("The model folder will hold the openings of the training texts, as its historical cases.")

    if not (plan.judge_has_a_say or plan.first_paths):
        yield from _rounds(trained, scorer, plan.scale("expert").of(expert), excluded=set(tune))
        return
    examined = dict(zip(map(id, trained.dossiers), trained.accounts, strict=True))
    for split, rows in zip(trained.splits, samples, strict=True):
        rest = [row for at, row in enumerate(rows) if at % _TUNE_EVERY]
        journeys = in_steps(
            "Calibrating",
            [trained.dossiers[row] for row in rest],
            lambda some: route(some, plan, resources, lambda dossiers: [examined[id(each)] for each in dossiers]),
            lambda journey: journey.account.error if journey.account else None,
        )
        if rest or split is trained.splits[0]:
            yield Round(scorer, Split(split.learn, [trained.items[row] for row in rest]), as_scored(journeys))


def try_expert(train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path) -> list[Round] | None:
    """For `auto`. A third of the held-out items show whether it beats wording alone; the rest calibrate it.

    If not, its wording serves alone, provided that an encoder was found to help there.
    """
    logger.info("Trying an expert that also reads the evidence. To skip this, use --set second_stage=false.")
    trained = train_expert(train, val, resources.for_local_models(), work, by_llm=False)
    tune = [row for split in trained.splits for row in trained.rows(split.held_out)[::_TUNE_EVERY]]
    is_fake = np.array([trained.items[row].label == "fake" for row in tune])
    screen, expert = trained.wording[tune], trained.log_odds[tune]
    errs_less = np.sum((expert > 0) != is_fake) < np.sum((screen > 0) != is_fake)
    if not (errs_less and fit_blend(screen, expert, is_fake)):
        logger.info("The expert did not beat wording alone on held-out items.")
        wording = trained.expert.wording
        return (
            list(_rounds(trained, wording, trained.wording, excluded=set())) if isinstance(wording, Cascade) else None
        )
    logger.info("The expert beats wording alone on held-out items, so it is kept.")
    return list(_rounds(trained, trained.expert, trained.log_odds, excluded=set(tune)))


def _rounds(trained: Trained, scorer: Scorer, log_odds: np.ndarray, *, excluded: set[int]) -> Iterator[Round]:
    for split in trained.splits:
        rows = [row for row in trained.rows(split.held_out) if row not in excluded]
        yield Round(scorer, Split(split.learn, [trained.items[row] for row in rows]), Scored(log_odds[rows], [], []))


def _samples(trained: Trained, resources: Resources, most: int) -> list[list[int]]:
    """From each split in turn, held-out items with their nearest examples among those that it learned from."""
    samples, random, top = [], np.random.default_rng(resources.settings.seed), resources.settings.top_cases
    for split in trained.splits:
        rows = random.permutation(trained.rows(split.held_out))[:most].tolist()
        most -= len(rows)
        samples.append(rows)
        examples = _examples(trained, split.learn if rows else ())
        for row in rows:
            add_cases(trained.dossiers[row], examples.nearest(trained.readings[row].claims[0], top), resources, top)
    return samples


def _to_tune_on(samples: list[list[int]]) -> list[int]:
    return [row for rows in samples for row in rows[::_TUNE_EVERY]]


def _first(samples: list[list[int]], most: int) -> list[list[int]]:
    starts = np.cumsum([0, *map(len, samples)]).tolist()
    return [rows[: max(0, most - start)] for rows, start in zip(samples, starts, strict=False)]


def _examples(trained: Trained, items: Sequence[Item]) -> Examples:
    rows, numbers = trained.rows(items), {id(item): at for at, item in enumerate(trained.splits[0].learn, start=1)}
    examples = [
        Example(
            **trained.items[row].model_dump(include={"label", "date", "private"}),
            id=trained.items[row].id or str(numbers[id(trained.items[row])]),
            text=trained.items[row].content[:KEPT_CHARACTERS],
            signal=trained.dossiers[row].signal,
        )
        for row in rows
    ]
    vectors = np.array([trained.readings[row].claims[0] for row in rows], np.float32)
    return Examples(examples, vectors.reshape(len(rows), trained.readings[0].claims.shape[1]))
