"""A back end behind a disk cache and a cap on calls."""

import copy
import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, Self

from pydantic import ValidationError

from factsieve.errors import FactsieveError, InputError
from factsieve.runtime.llm.form import Answer, Question
from factsieve.settings import Settings, home_folder
from factsieve.storage.atomic import staged_file
from factsieve.storage.caches import LLM_CACHE, cache_file
from factsieve.types import Cost

logger = logging.getLogger(__name__)

_WORTH_ANNOUNCING = 20


class Backend(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> str:
        """Equal where the same question would get the same answer."""

    @property
    def remote_host(self) -> str | None:
        """None if what it is asked stays on this machine."""

    @property
    def always_gives_chances(self) -> bool: ...

    def answer(self, questions: Sequence[Question]) -> Iterator[tuple[Question, Answer]]:
        """In any order, each as soon as it is ready."""


@dataclass
class Usage:
    asked: int = 0
    """Questions, whether or not the cache held their answers."""
    failed: int = 0
    calls: int = 0
    dropped_quotes: int = 0


class LLM:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self.backend, self.settings = backend, settings
        self.usage, self._insists = Usage(), False
        self._cache = home_folder() / LLM_CACHE if settings.llm_cache else None
        if backend.remote_host:
            logger.warning(
                "%s will receive the items and the library's passages, except private ones.", backend.remote_host
            )

    @property
    def name(self) -> str:
        return self.backend.name

    @property
    def is_remote(self) -> bool:
        return bool(self.backend.remote_host)

    def insisting(self) -> Self:
        """For work that must not go on with gaps: a call that fails, other than by a refusal, stops the run."""
        same = copy.copy(self)
        same._insists = True
        return same

    def announce(self, calls: int) -> None:
        if calls >= _WORTH_ANNOUNCING:
            resumes = " Answers are cached, so a repeated run goes on where this one stops." if self._cache else ""
            logger.info(
                f"Expect up to {calls:,} calls to %s; the cap is {self.settings.max_llm_calls:,}.{resumes}", self.name
            )

    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        """One answer for each question. A call that fails gives an answer with an `error`."""
        withheld = Answer(error="The item is private, so it is not sent to a remote LLM.")
        answers = {each: withheld if each.private and self.is_remote else self._recall(each) for each in questions}
        new = [question for question, answer in answers.items() if answer is None]
        allowed = max(0, self.settings.max_llm_calls - self.usage.calls)
        for question, answer in self.backend.answer(new[:allowed]) if new and allowed else ():
            answers[question] = answer
            self.usage.calls += answer.cost.llm_calls
            self._keep(question, answer)
        if len(new) > allowed:
            raise FactsieveError(
                f"Stopped at the cap of {self.settings.max_llm_calls:,} LLM calls. Run this again to go on "
                "from the cached answers, or raise the cap with --set max_llm_calls=N."
            )
        if self._insists and (
            failed := [each for each in answers.values() if each and each.error and not each.refused]
        ):
            raise FactsieveError(f"{failed[0].error} Run the same command to go on from here.")
        in_order = []
        for question in questions:
            found = answers[question]
            assert found
            in_order.append(found)
            answers[question] = found.model_copy(update={"cost": Cost()})  # a repeat in one batch is paid once
        self.usage.asked += len(in_order)
        self.usage.failed += sum(answer.error is not None for answer in in_order)
        return in_order

    def _recall(self, question: Question) -> Answer | None:
        try:
            return Answer.model_validate_json(self._place(self._cache, question).read_bytes()) if self._cache else None
        except FileNotFoundError, ValidationError:
            return None

    def _keep(self, question: Question, answer: Answer) -> None:
        if self._cache and not answer.error:
            self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            with staged_file(self._place(self._cache, question)) as staged:
                staged.write_text(answer.model_dump_json(exclude={"cost"}), encoding="utf-8")

    def _place(self, cache: Path, question: Question) -> Path:
        seed = self.settings.seed if question.temperature else None
        key = hashlib.sha256(repr((self.backend.identity, seed, question)).encode()).hexdigest()
        return cache_file(cache, f"{key[:2]}/{key}.json")


GivenLLM = str | Backend | LLM | None


def open_llm(settings: Settings, given: GivenLLM = None) -> LLM | None:
    """The model that is given, or else the one that the settings name. Nothing is loaded until it is asked."""
    if isinstance(given, LLM):
        return given
    if not (given is None or isinstance(given, str)):
        return LLM(given, settings)
    name = given or settings.llm
    if not name:
        if settings.llm_url:
            raise InputError("--llm-url needs --llm NAME: the name that the server knows the model by.")
        return None
    if settings.llm_url:
        from factsieve.runtime.llm.server import Server

        return LLM(Server(name, settings.llm_url, settings), settings)
    from factsieve.runtime.llm.local import InProcess

    return LLM(InProcess(name, settings), settings)


def llm_for(role: Literal["labeller", "generator", "reflector", "judge"], settings: Settings) -> LLM | None:
    """The model that the role's own setting names: where the main LLM runs, unless the role has its own address."""
    name, url, key = (getattr(settings, f"{role}{suffix}") for suffix in ("", "_url", "_key"))
    if url and not name:
        raise InputError(f"The setting {role}_url needs the setting {role}: the model's name on that server.")
    return open_llm(settings.model_copy(update={"llm_url": url, "llm_key": key} if url else {}), name) if name else None
