"""Training the expert once for each fold, so that every item gets scores from an expert that never saw it."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from factsieve import progress
from factsieve.errors import InputError
from factsieve.evaluation.splitting import Split, plan_splits
from factsieve.evaluation.trials import are_fake, blinded, random_rows
from factsieve.methods.account import Account
from factsieve.methods.cascade import Cascade
from factsieve.methods.dossier import Dossier, gather
from factsieve.methods.resources import Resources
from factsieve.methods.rgpa import patterns
from factsieve.methods.rgpa.contradiction import stance_models, try_contradiction
from factsieve.methods.rgpa.expert import Expert, Output, Recipe, passage_scores, run
from factsieve.methods.rgpa.network import Batch, ExpertNetwork
from factsieve.methods.rgpa.reading import Reading, passage_text, read
from factsieve.methods.rounds import in_steps
from factsieve.methods.screen import Screen
from factsieve.methods.screen.fitting import choose_penalty, fit_screen
from factsieve.methods.screen.tuning import fit_screens
from factsieve.methods.second_stage import fine_tunes, pair_with_frozen
from factsieve.methods.slim.defaults import main_language
from factsieve.runtime import training_loop
from factsieve.runtime.llm import LLM, llm_for
from factsieve.settings import Settings
from factsieve.text.language import ENGLISH
from factsieve.types import Item

logger = logging.getLogger(__name__)

_MOST_ITEMS = 20_000
_EPOCHS, _BATCH_SIZE = 4, 64
_FEWEST_STEPS = 150
_RATE = 4e-3
# What reads the vectors learns slowly, or it would memorise the items. What weighs a few signs has far to go.
_RATES = {"attribute": 1e-4, "project": 1e-3, "relate": 2e-2, "wording_weight": 2e-2}
_STOP_EVERY = 8
_RIDGE_PENALTY = 40.0
# How often an item is shown without its best passage, and without any, so that thin evidence does no harm.
_THINNED, _BARE = 0.15, 0.15
_FEWEST_PASSAGES = 10


@dataclass(frozen=True)
class Trained:
    """The lists run side by side: every item that some split left out."""

    expert: Expert
    splits: list[Split]
    items: list[Item]
    dossiers: list[Dossier]
    readings: list[Reading]
    accounts: list[Account]
    """Out of fold, as are `wording`, the scores of the screen and its encoder."""
    wording: np.ndarray

    @property
    def log_odds(self) -> np.ndarray:
        return np.array([account.log_odds for account in self.accounts])

    def rows(self, items: Sequence[Item]) -> list[int]:
        row_of = {id(item): row for row, item in enumerate(self.items)}
        return [row_of[id(item)] for item in items if id(item) in row_of]


def train_expert(
    train: Sequence[Item], val: Sequence[Item], resources: Resources, work: Path, *, by_llm: bool
) -> Trained:
    settings = resources.settings
    llm = resources.needed_llm("descriptions=llm needs an LLM.") if by_llm else None
    splits = plan_splits(train, val, settings.seed, settings.split_by, every_fold=True)
    unseen_by = _unseen_by(splits, settings.seed, resources.budget.scale)
    items = [item for group in unseen_by for item in group]
    english = main_language([item.content for item in train]) == ENGLISH
    encoder = settings.search_encoder if english else settings.search_encoder_multilingual
    if llm:
        llm.announce(len(items) + min(len(items), settings.pattern_sample))
    dossiers, readings = _read_all(items, resources, llm, encoder)
    pseudo_labels = _pseudo_labels(dossiers, settings, llm, english)

    split_of = np.repeat(np.arange(len(splits)), [len(group) for group in unseen_by])
    is_fake = are_fake(items)
    penalty, fragment_wording = choose_penalty(*splits[1], settings.seed), list[np.ndarray]()
    reader, wording = _fit_wording(splits, unseen_by, penalty, resources, work)
    with progress.task("Training the evidence screen", len(splits)) as advance:
        for number in range(len(splits)):
            taught = [(readings[row], items[row]) for row in _learning_rows(split_of, number)]
            of_evidence = _fit_evidence_screen(taught, settings.seed, penalty)
            if not number:
                evidence_screen = of_evidence
            if unseen_by[number]:
                fragment_wording += passage_scores(
                    of_evidence, [readings[row] for row in np.flatnonzero(split_of == number)]
                )
            advance(1)

    batch, outputs, networks = Batch.of(readings, wording, fragment_wording), [], []
    for number in range(len(splits)):
        rows = _learning_rows(split_of, number)
        title = f"Training the expert ({number + 1} of {len(splits)})"
        networks.append(_fit(batch.rows(rows), is_fake[rows], pseudo_labels[rows], settings, work, title))
        if unseen_by[number]:
            outputs.append(run(networks[-1], batch.rows(np.flatnonzero(split_of == number).tolist())))
    output = Output(*(np.concatenate(column) for column in zip(*outputs, strict=True)))

    recipe = Recipe(
        encoder=encoder,
        descriptions="llm" if llm else "fixed",
        llm=llm.name if llm else None,
        top_evidence=settings.top_evidence,
        with_evidence=bool(batch.has_fragment.any()),
        patterns={
            name: patterns.agreement(output.patterns[:, at], pseudo_labels[:, at])
            for at, name in enumerate(patterns.NAMES)
        },
    )
    expert = Expert(recipe, networks[0], reader, evidence_screen, resources)
    trained = Trained(expert, splits, items, dossiers, readings, expert.accounts(readings, output), np.array(wording))
    return _with_contradiction(trained, output, is_fake, resources)


def _fit_wording(
    splits: list[Split], unseen_by: list[list[Item]], penalty: float, resources: Resources, work: Path
) -> tuple[Screen | Cascade, list[float]]:
    """And its out-of-fold scores. Beside a search an encoder costs little, so it reads all the items it can."""
    final, *others = fit_screens(splits, resources, penalty)
    reader: Screen | Cascade = final
    scores = [screen.score(items).log_odds for screen, items in zip(others, unseen_by[1:], strict=True)]
    if resources.settings.second_stage and not fine_tunes(resources):
        whole = [Split(split.learn, items) for split, items in zip(splits, unseen_by, strict=True)]
        reader, scores = pair_with_frozen(final, whole, scores, resources, work, shares=[1]) or (final, scores)
    return reader, np.concatenate([reader.score(unseen_by[0]).log_odds, *scores]).tolist()


def _with_contradiction(trained: Trained, output: Output, is_fake: np.ndarray, resources: Resources) -> Trained:
    """If it helps, only the items whose passages were read stay held out. The others get the usual value."""
    held_out = [trained.rows(split.held_out) for split in trained.splits]
    if not (found := try_contradiction(held_out, trained.readings, output.log_odds, is_fake, resources)):
        return trained
    blend, known = found
    contradicted = np.full(len(is_fake), fmean(known.values()))
    contradicted[list(known)] = list(known.values())
    fitted = {"blend": blend, "stance_models": stance_models(resources.settings)}
    expert = replace(trained.expert, recipe=trained.expert.recipe.model_copy(update=fitted))
    splits = [
        Split(split.learn, [trained.items[row] for row in rows if row in known])
        for split, rows in zip(trained.splits, held_out, strict=True)
    ]
    accounts = expert.accounts(trained.readings, output.blended(blend, contradicted))
    return replace(trained, expert=expert, splits=splits, accounts=accounts)


def _unseen_by(splits: Sequence[Split], seed: int, scale: float) -> list[list[Item]]:
    """For each split, the items that it held out and their duplicates."""
    groups, most = [], int(_MOST_ITEMS * min(scale, 1)) // len(splits)
    for split in splits:
        seen = {id(item) for item in (*split.learn, *split.held_out)}
        group = [*split.held_out, *(item for item in splits[0].learn if id(item) not in seen)]
        groups.append([group[row] for row in random_rows(len(group), most, seed)])
    return groups


def _learning_rows(split_of: np.ndarray, number: int) -> list[int]:
    """The first split holds out the validation items, from which nothing learns."""
    return list(np.flatnonzero((split_of != number) & (split_of != 0)).tolist())


def _read_all(
    items: Sequence[Item], resources: Resources, llm: LLM | None, encoder: str
) -> tuple[list[Dossier], list[Reading]]:
    settings = resources.settings

    def read_some(some: Sequence[Item]) -> list[tuple[Dossier, Reading, str | None]]:
        found = gather(
            [*map(blinded, some)], resources, top_cases=settings.top_cases, top_evidence=settings.top_evidence
        )
        described = patterns.describe(llm, found) if llm else None
        errors = [each.error for each in described] if described else [None] * len(found)
        return list(zip(found, read(found, described, encoder, settings.precision), errors, strict=True))

    results = in_steps("Reading the items", items, read_some, lambda result: result[2])
    return [result[0] for result in results], [result[1] for result in results]


def _pseudo_labels(dossiers: Sequence[Dossier], settings: Settings, llm: LLM | None, english: bool) -> np.ndarray:
    """NaN outside the sample, where the auxiliary loss is masked."""
    llm = llm_for("labeller", settings) or llm
    labels = np.full((len(dossiers), len(patterns.NAMES)), np.nan)
    allowed = np.flatnonzero([not (llm and llm.is_remote and each.item.private) for each in dossiers])
    sample = allowed[random_rows(len(allowed), settings.pattern_sample, settings.seed)]
    chosen = [dossiers[row] for row in sample]
    if chosen and llm:
        labels[sample] = in_steps(
            "Labelling patterns", chosen, lambda some: list(patterns.label_by_llm(llm.insisting(), some))
        )
    elif chosen:
        weighed = in_steps(
            "Labelling patterns", chosen, lambda some: list(patterns.weigh_by_entailment(some, settings, english))
        )
        labels[sample] = patterns.label_by_rank(np.array(weighed))
    if failed := int(np.isnan(labels[sample, 0]).sum()):
        logger.warning("The LLM gave no pseudo-labels for %d of %d items.", failed, len(sample))
    return labels


def _fit_evidence_screen(taught: Sequence[tuple[Reading, Item]], seed: int, penalty: float) -> Screen | None:
    """Learns each item's label from its best passage."""
    passages = [Item(text=passage_text(each.passages[0]), label=item.label) for each, item in taught if each.passages]
    fakes = sum(passage.label == "fake" for passage in passages)
    try:
        return fit_screen(passages, seed, penalty) if min(fakes, len(passages) - fakes) >= _FEWEST_PASSAGES else None
    except InputError:  # the passages have no wording in common
        return None


@training_loop.one_thread()
def _fit(
    batch: Batch, is_fake: np.ndarray, pseudo_labels: np.ndarray, settings: Settings, work: Path, title: str
) -> ExpertNetwork:
    torch.manual_seed(settings.seed)
    network = ExpertNetwork(batch.claims.shape[-1])
    network.centre.copy_(batch.claims[:, 0].mean(0))
    _start_from_pseudo_labels(network, batch, pseudo_labels)
    targets, priors = torch.tensor(is_fake, dtype=torch.float32), torch.tensor(pseudo_labels, dtype=torch.float32)
    stop = list(range(0, len(targets), _STOP_EVERY))
    learn = [row for row in range(len(targets)) if row % _STOP_EVERY]

    def loss(positions: list[int]) -> torch.Tensor:
        rows = [learn[at] for at in positions]
        with torch.autocast("cpu", enabled=False):  # too small to gain from bf16
            log_odds, scores = network(_thinned(batch.rows(rows)))
        known = ~priors[rows].isnan()
        auxiliary = smooth_l1_loss(scores[known], priors[rows][known]) if known.any() else 0.0
        return binary_cross_entropy_with_logits(log_odds, targets[rows]) + settings.pattern_weight * auxiliary

    def validate() -> tuple[float, float]:
        log_odds = torch.from_numpy(run(network, batch.rows(stop)).log_odds).float()
        return -binary_cross_entropy_with_logits(log_odds, targets[stop]).item(), 0.0

    rates = [([parameter], _RATES.get(name.partition(".")[0], _RATE)) for name, parameter in network.named_parameters()]
    digest = hashlib.sha256(repr((settings.seed, settings.pattern_weight)).encode())
    for part in (*batch, targets, priors):
        digest.update(part.numpy().tobytes())
    training_loop.fit(
        training_loop.Job(network, rates, [0] * len(learn), loss, validate, title, logging.DEBUG),
        epochs=_EPOCHS,
        batch_size=min(_BATCH_SIZE, max(16, len(learn) * _EPOCHS // _FEWEST_STEPS)),
        seed=settings.seed,
        checkpoint_file=work / f"expert-{digest.hexdigest()[:16]}.safetensors",
    )
    return network


@torch.no_grad()
def _start_from_pseudo_labels(network: ExpertNetwork, batch: Batch, pseudo_labels: np.ndarray) -> None:
    """The auxiliary loss sees too few items in each batch to teach the pattern scores from nothing."""
    known = ~np.isnan(pseudo_labels[:, 0])
    if known.any():
        ridge = Ridge(_RIDGE_PENALTY).fit(network.centred(batch.claims[known, 0]).numpy(), pseudo_labels[known])
        network.attribute.weight.copy_(torch.from_numpy(ridge.coef_))
        network.attribute.bias.copy_(torch.from_numpy(ridge.intercept_))


def _thinned(batch: Batch) -> Batch:
    draws = torch.rand(len(batch.wording), 1)
    is_best = torch.arange(batch.has_fragment.shape[1]) == 0
    dropped = (draws < _BARE) | ((draws < _BARE + _THINNED) & is_best)
    return batch._replace(has_fragment=batch.has_fragment & ~dropped)
