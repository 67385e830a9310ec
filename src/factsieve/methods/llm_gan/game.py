"""The two stages that write the detector's strategy, a batch at a time."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from sklearn.metrics import roc_auc_score

from factsieve import progress
from factsieve.errors import FactsieveError
from factsieve.methods.account import Account
from factsieve.methods.llm_gan.generator import forge, opening_of
from factsieve.methods.llm_gan.players import Lesson, detect, reflect, rewrite
from factsieve.methods.llm_gan.strategy import Stage, Strategy, Version
from factsieve.runtime.llm import LLM
from factsieve.settings import PACE, Settings
from factsieve.storage.atomic import staged_file
from factsieve.types import Item

logger = logging.getLogger(__name__)

_EXAMPLES_OF_EACH_LABEL = 2
_MOST_READ_PER_REFLECTION = 20
_EXPECTED_READ_PER_REFLECTION = 4


class State(BaseModel):
    strategy: Strategy
    generator_strategy: str = ""
    items_read: int = 0
    reflected_on_items: int = 0


@dataclass(frozen=True)
class Game:
    generator: LLM
    detector: LLM
    reflector: LLM
    settings: Settings
    real_news: Sequence[Item]
    labelled: Sequence[Item]
    validation: Sequence[Item]

    @property
    def expected_calls(self) -> int:
        settings = self.settings
        rounds = min(settings.rounds, len(self.real_news))
        rewrites = -(-(rounds * (1 + settings.show_original) + settings.reflections) // settings.gan_batch)
        playing = rounds * (2 + 2 * settings.show_original) + settings.reflections * (1 + _EXPECTED_READ_PER_REFLECTION)
        return playing + (rewrites + 1) * (2 + len(self.validation) * settings.validate_rewrites)

    def play(self, start: Strategy, work: Path) -> Strategy:
        """A run that left its state in `work` goes on from there."""
        settings, file = self.settings, work / f"llm-gan-{self._digest()}.json"
        state = State.model_validate_json(file.read_bytes()) if file.exists() else State(strategy=start)
        strategy, rounds = state.strategy, min(settings.rounds, len(self.real_news))
        if strategy.versions:
            logger.info("Resuming after %d rounds and %d reflections.", strategy.rounds, strategy.reflections)
        else:
            score = self._score(strategy, "") if rounds or settings.reflections else None
            strategy.versions.append(Version(text="", stage="start", score=score, accepted=True))
        most_read = min(len(self.labelled), _MOST_READ_PER_REFLECTION * settings.reflections)
        with progress.task("Learning a strategy", rounds + settings.reflections) as advance:
            shown = 0
            while True:
                with staged_file(file) as staged:
                    staged.write_text(state.model_dump_json(), encoding="utf-8")
                advance(strategy.rounds + state.reflected_on_items - shown)
                shown = strategy.rounds + state.reflected_on_items
                if strategy.rounds < rounds:
                    self._contest(state, self.real_news[:rounds][strategy.rounds :][: settings.gan_batch])
                elif state.reflected_on_items < settings.reflections and state.items_read < most_read:
                    self._study(state, most_read)
                else:
                    return strategy

    def _contest(self, state: State, originals: Sequence[Item]) -> None:
        """Stage 1: whichever side loses rewrites its strategy, from the other side's explanation."""
        strategy = state.strategy
        written = forge(self.generator, originals, state.generator_strategy)
        pairs = [(opening_of(item), each) for item, each in zip(originals, written, strict=True) if each.item]
        opinions = self._judge(strategy, [each.item for _, each in pairs if each.item])
        shown = [item for item, _ in pairs] if self.settings.show_original else []
        false_alarms = self._mistakes(strategy, shown)

        judged = [(item.content, each, opinion) for (item, each), opinion in zip(pairs, opinions, strict=True)]
        caught = [Lesson(item, opinion.reason) for item, _, opinion in judged if opinion.log_odds > 0]
        missed = [
            Lesson(item, each.how) for item, each, opinion in judged if opinion.log_odds <= 0 and not opinion.error
        ]
        if caught:
            state.generator_strategy = rewrite(
                self.generator, strategy.language, "generator", state.generator_strategy, caught
            )
        self._revise(strategy, "adversary", missed)
        self._reflect(strategy, false_alarms)
        strategy.rounds += len(originals)
        strategy.caught += len(caught)
        strategy.refused += sum(each.skipped == "refused" for each in written)
        strategy.unchanged += sum(each.skipped == "unchanged" for each in written)

    def _study(self, state: State, most_read: int) -> None:
        """Stage 2: read labelled items until there is a batch of mistakes to reflect on."""
        wanted = min(self.settings.gan_batch, self.settings.reflections - state.reflected_on_items)
        mistakes: list[tuple[Item, Account]] = []
        while len(mistakes) < wanted and state.items_read < most_read:
            items = self.labelled[state.items_read : min(state.items_read + self.settings.gan_batch, most_read)]
            mistakes += self._mistakes(state.strategy, items)
            state.items_read += len(items)
        self._reflect(state.strategy, mistakes[:wanted])
        state.reflected_on_items += len(mistakes[:wanted])

    def _judge(self, strategy: Strategy, items: Sequence[Item], text: str | None = None) -> list[Account]:
        """Under the current strategy, with reasons; or under a candidate `text`, for its scores alone."""
        used = strategy.current.text if text is None else text
        opinions = detect(self.detector, strategy.language, items, used, explain=text is None)
        if len(opinions) > 1 and all(opinion.error for opinion in opinions):
            raise FactsieveError(f"Training stopped. Run the same command to go on from here. {opinions[0].error}")
        return opinions

    def _mistakes(self, strategy: Strategy, items: Sequence[Item]) -> list[tuple[Item, Account]]:
        judged = zip(items, self._judge(strategy, items), strict=True)
        return [
            (item, each) for item, each in judged if not each.error and (each.log_odds > 0) != (item.label == "fake")
        ]

    def _reflect(self, strategy: Strategy, mistakes: Sequence[tuple[Item, Account]]) -> None:
        by_label = ([item for item in self.labelled if item.label == label] for label in ("fake", "real"))
        examples = [item for items in by_label for item in items[-_EXAMPLES_OF_EACH_LABEL:]]
        lessons = reflect(self.reflector, strategy.language, mistakes, examples)
        if len(lessons) < len(mistakes):
            logger.warning(
                "The reflector gave no feedback on %d of %d mistakes.", len(mistakes) - len(lessons), len(mistakes)
            )
        self._revise(strategy, "reflection", lessons)
        strategy.reflections += len(lessons)

    def _revise(self, strategy: Strategy, stage: Stage, lessons: Sequence[Lesson]) -> None:
        if not lessons:
            return
        current = strategy.current
        text = rewrite(self.detector, strategy.language, "detector", current.text, lessons, forged=stage == "adversary")
        if text != current.text:
            score = self._score(strategy, text)
            accepted = score is None or current.score is None or score >= current.score
            strategy.versions.append(Version(text=text, stage=stage, score=score, accepted=accepted))

    def _score(self, strategy: Strategy, text: str) -> float | None:
        """AUC, since calibration will move the threshold anyway."""
        if not self.settings.validate_rewrites:
            return None
        scores = np.array([opinion.log_odds for opinion in self._judge(strategy, self.validation, text)])
        return float(roc_auc_score([item.label == "fake" for item in self.validation], scores))

    def _digest(self) -> str:
        models = [llm.backend.identity for llm in (self.generator, self.detector, self.reflector)]
        data = [
            [(item.content, item.label) for item in part] for part in (self.real_news, self.labelled, self.validation)
        ]
        return hashlib.sha256(repr((models, data, self.settings.model_dump(exclude=PACE))).encode()).hexdigest()[:16]
