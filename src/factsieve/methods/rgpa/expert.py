"""The trained evidence-pattern expert as a scorer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
import torch
from pydantic import BaseModel, Field
from safetensors.torch import load_file, save_file

from factsieve.methods.account import Account
from factsieve.methods.blend import Blend
from factsieve.methods.cascade import Cascade, load_wording
from factsieve.methods.dossier import Dossier, gather
from factsieve.methods.facts.conclusion import cite
from factsieve.methods.resources import Resources
from factsieve.methods.rgpa.contradiction import contradiction, stance_models
from factsieve.methods.rgpa.network import Batch, ExpertNetwork
from factsieve.methods.rgpa.patterns import NAMES, Agreement, describe
from factsieve.methods.rgpa.reading import Reading, passage_text, read
from factsieve.methods.screen import Screen
from factsieve.methods.wording import Bound, Scored, standing_given, standing_of
from factsieve.runtime.spec import Precision
from factsieve.types import DEVIANT_BELOW, Highlight, Item, Patterns

_NOTABLE_LOG_ODDS = 0.5
_ITEMS_PER_PASS = 128
_RECIPE_FILE, _WEIGHTS_FILE, _EVIDENCE_FOLDER = "expert.json", "expert.safetensors", "evidence-screen"
_DEVIATIONS = {"style": "emotional language", "logic": "faulty logic", "commonsense": "conflict with common sense"}


class Recipe(BaseModel):
    encoder: str
    descriptions: Literal["fixed", "llm"]
    """With `llm`, an LLM also splits the claims."""
    llm: str | None
    top_evidence: int = Field(ge=0, le=20)
    with_evidence: bool
    patterns: dict[str, Agreement] = {}
    blend: Blend | None = None
    """Of the network's score and how far the passages contradict the item, if held-out items showed a gain."""
    stance_models: list[str] = []
    """Those that the blend was fitted for. They are compared, never opened."""


class Output(NamedTuple):
    log_odds: np.ndarray
    patterns: np.ndarray
    from_wording: np.ndarray
    """The network's score with no passage."""
    from_evidence: np.ndarray
    """How far the passages moved each score in the network."""
    from_stance: np.ndarray
    """And how far through the entailment model."""

    def blended(self, blend: Blend, contradicted: np.ndarray) -> Output:
        return self._replace(
            log_odds=blend.of(self.log_odds, contradicted),
            from_evidence=blend.first * self.from_evidence,
            from_stance=blend.second * contradicted,
        )


@torch.inference_mode()
def run(network: ExpertNetwork, batch: Batch) -> Output:
    parts = []
    for rows in np.array_split(np.arange(len(batch.wording)), -(-len(batch.wording) // _ITEMS_PER_PASS)):
        some = batch.rows(rows.tolist())
        log_odds, patterns = network(some)
        alone = network(some.without_evidence())[0] if some.has_fragment.any() else log_odds
        parts.append((log_odds, patterns, alone, log_odds - alone, torch.zeros_like(log_odds)))
    return Output(*(torch.cat(column).double().numpy() for column in zip(*parts, strict=True)))


def passage_scores(screen: Screen | None, readings: Sequence[Reading]) -> list[np.ndarray]:
    items = [Item(text=passage_text(passage)) for reading in readings for passage in reading.passages]
    scores = screen.score(items).log_odds if screen and items else np.zeros(len(items))
    return np.split(scores, np.cumsum([len(reading.passages) for reading in readings])[:-1])


@dataclass(frozen=True, eq=False)
class Expert:
    name: ClassVar[str] = "expert"

    recipe: Recipe
    network: ExpertNetwork
    wording: Screen | Cascade
    evidence_screen: Screen | None
    resources: Resources | None = None

    @property
    def screen(self) -> Screen:
        return self.wording.screen if isinstance(self.wording, Cascade) else self.wording

    @property
    def calls_per_item(self) -> int:
        return int(self.recipe.descriptions == "llm")

    @property
    def notes(self) -> list[str]:
        reads = ["An entailment model reads the passages too."] if self.recipe.blend else []
        reads += ["A frozen encoder reads the item beside the screen."] if isinstance(self.wording, Cascade) else []
        return reads + [
            f"The {name} score is {'shown' if found.shown else 'not shown'}: on {found.items} held-out items, "
            f"its rank correlation with the model-labelled pseudo-labels was {found.correlation:.2f}."
            for name, found in self.recipe.patterns.items()
        ]

    def using(self, resources: Resources) -> Bound:
        now = self.recipe
        if self.recipe.descriptions == "llm":
            llm = resources.needed_llm(f"This model reads descriptions that its LLM, {self.recipe.llm}, writes.")
            now = now.model_copy(update={"llm": llm.name})
        if self.recipe.stance_models:
            now = now.model_copy(update={"stance_models": stance_models(resources.settings)})
        standing = standing_given(standing_of(self.recipe, now), resources, needs_evidence=self.recipe.with_evidence)
        return Bound(replace(self, resources=resources), standing)

    def score(self, items: Sequence[Item]) -> Scored:
        assert self.resources
        dossiers = gather(items, self.resources.for_local_models(), top_cases=0, top_evidence=self.recipe.top_evidence)
        accounts, highlights = self.examine(dossiers)
        return Scored.of(accounts, [self.name] * len(items), highlights)

    def examine(self, dossiers: Sequence[Dossier]) -> tuple[list[Account], list[list[Highlight]]]:
        assert self.resources
        llm = self.resources.llm if self.recipe.descriptions == "llm" else None
        described = describe(llm, dossiers) if llm else None
        if not self.recipe.with_evidence:
            dossiers = [replace(dossier, documents=[]) for dossier in dossiers]
        readings = read(dossiers, described, self.recipe.encoder, self.resources.settings.precision)
        wording = self.wording.score([dossier.item for dossier in dossiers])
        batch = Batch.of(readings, wording.log_odds.tolist(), passage_scores(self.evidence_screen, readings))
        output, blend = run(self.network, batch), self.recipe.blend
        if blend:
            output = output.blended(blend, contradiction(readings, self.resources.settings))
        accounts = self.accounts(readings, output)
        for account, description in zip(accounts, described or (), strict=False):
            account.cost, account.error = description.cost, description.error
        weight = self.network.wording_weight.item() * (blend.first if blend else 1)
        highlights = [
            [each.model_copy(update={"weight": round(weight * each.weight, 4)}) for each in own]
            for own in wording.highlights
        ]
        return accounts, highlights

    def accounts(self, readings: Sequence[Reading], output: Output) -> list[Account]:
        accounts = []
        for reading, log_odds, scores, worded, moved, stance in zip(
            readings, *(part.tolist() for part in output), strict=True
        ):
            shown = {name: round(score, 3) for name, score in zip(NAMES, scores, strict=True) if self._shows(name)}
            found = zip(reading.passages, reading.quotes, strict=True)
            account = Account(log_odds, explanation=_explain(worded, moved, stance, shown))
            account.citations = [cite(passage.entry, quote, "related", None) for passage, quote in found]
            account.patterns = Patterns(**dict.fromkeys(NAMES) | shown)
            accounts.append(account)
        return accounts

    def _shows(self, pattern: str) -> bool:
        return pattern in self.recipe.patterns and self.recipe.patterns[pattern].shown

    def save(self, folder: Path) -> None:
        (folder / _RECIPE_FILE).write_text(self.recipe.model_dump_json(indent=2), encoding="utf-8")
        save_file(self.network.state_dict(), folder / _WEIGHTS_FILE)
        self.wording.save(folder)
        if self.evidence_screen:
            (folder / _EVIDENCE_FOLDER).mkdir()
            self.evidence_screen.save(folder / _EVIDENCE_FOLDER)

    @classmethod
    def load(cls, folder: Path, precision: Precision) -> Self:
        recipe, weights = (
            Recipe.model_validate_json((folder / _RECIPE_FILE).read_bytes()),
            load_file(folder / _WEIGHTS_FILE),
        )
        network = ExpertNetwork(len(weights["centre"])).eval()
        network.load_state_dict(weights)
        evidence = folder / _EVIDENCE_FOLDER
        return cls(
            recipe,
            network,
            load_wording(folder, precision),
            Screen.load(evidence, precision) if evidence.exists() else None,
        )


def _explain(from_wording: float, from_evidence: float, from_stance: float, patterns: dict[str, float]) -> str:
    sentences = [f"Its wording is like that of {'fake' if from_wording > 0 else 'real'} items."]
    if deviations := [_DEVIATIONS[name] for name, score in patterns.items() if score < DEVIANT_BELOW]:
        sentences.append(f"It shows signs of {' and '.join(deviations)}.")
    if abs(from_evidence) > _NOTABLE_LOG_ODDS:
        side = "fake" if from_evidence > 0 else "real"
        sentences.append(f"The passages listed as leads read like those found for {side} items.")
    if abs(from_stance) > _NOTABLE_LOG_ODDS:
        reading = "contradict" if from_stance > 0 else "support"
        sentences.append(f"Read together, the leads seem to {reading} it, though they may be about something else.")
    return " ".join(sentences)
