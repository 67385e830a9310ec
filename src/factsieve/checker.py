"""The one entry point for checking items."""

import datetime as dt
import gc
import time
from collections.abc import Collection, Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from factsieve.assembly import ASKING, SEARCHING, assemble, choose_method, gather_resources
from factsieve.errors import InputError
from factsieve.methods.auto import Decision, combine
from factsieve.methods.finding import Finding, nothing_to_check
from factsieve.methods.wording import WordingResult
from factsieve.model import Model
from factsieve.reading import USUAL_COLUMNS, Columns
from factsieve.reading.rows import MAX_TEXT_CHARACTERS
from factsieve.runtime.llm import GivenLLM, open_llm
from factsieve.settings import Settings, settings_with
from factsieve.sources import GivenLibrary, Sources, as_sources, open_sources
from factsieve.text.claims import has_claim
from factsieve.types import Cost, Item, Verdict

if TYPE_CHECKING:
    from factsieve.library.web import WebSource

Paths = str | Path | Sequence[str | Path]

# Results appear batch by batch, so batches are small where each item is slow.
_FAST_BATCH, _SEARCHED_BATCH, _SLOW_BATCH = 512, 256, 16
_ONLY_ITS_TEXT = " Only the text read from the image was checked, not the picture or whether it is genuine."
_BATCH_CHARACTERS, _SEARCHED_CHARACTERS = 1_000_000, 40_000


class Checker:
    """Checks items against any of a library, a trained model and an LLM.

    `library` is a Library, its folder, None for the home's library or False for none.
    `llm` names a hub model or folder, or with the setting `llm_url` a model on a server.
    `web` searches the sources that the settings name, or those given.
    `as_of` ignores sources dated later; "item" uses each item's own date.
    With `allow_empty`, an empty library and nothing else to consult is no error: items are then unverified.
    """

    def __init__(
        self,
        model: Model | str | Path | None = None,
        library: GivenLibrary = None,
        llm: GivenLLM = None,
        *,
        method: str | None = None,
        cases: Paths = (),
        evidence: Paths = (),
        web: bool | Sequence["WebSource"] = False,  # noqa: UP037, so that inspect.signature works
        columns: Columns = USUAL_COLUMNS,
        as_of: dt.date | Literal["item"] | None = None,
        allow_empty: bool = False,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> None:
        self.settings = settings = settings_with(settings, overrides, use_home=True)
        self.model = model if model is None or isinstance(model, Model) else Model.load(model, settings.precision)
        cases, evidence = as_sources(cases), as_sources(evidence)
        self.method = choose_method(
            method, self.model.card if self.model else None, with_sources=bool(cases or evidence or web)
        )
        if not (as_of in (None, "item") or isinstance(as_of, dt.date)):
            raise InputError(f"as_of takes a datetime.date, not {as_of!r}.")
        self._as_of = as_of
        searches = self.method in SEARCHING
        self.llm = open_llm(settings, llm) if self.method in ASKING else None
        self._library, searched = open_sources(library, cases, evidence, columns, settings) if searches else Sources()
        if allow_empty and self.method == "auto" and not (searched or self.model or self.llm):
            searched = self._library
        self.searched = searched
        self._parts = assemble(self.method, self.model, gather_resources(settings, searched, self.llm), web)
        self.batch_size = max(_SLOW_BATCH, settings.llm_concurrency) if self._parts.is_slow else _FAST_BATCH
        self._batch_characters = _BATCH_CHARACTERS
        if self._parts.is_brisk and not web:
            self.batch_size, self._batch_characters = _SEARCHED_BATCH, _SEARCHED_CHARACTERS

    @property
    def model_id(self) -> str | None:
        return self.model.id if self.model else None

    @property
    def library_revision(self) -> int | None:
        return self._library.revision if self._library else None

    def announce(self, items: int) -> None:
        """Say how many LLM calls so many items may take, if they are many."""
        if self.llm:
            self.llm.announce(items * self._parts.calls_per_item)

    def check(self, item: str | Item) -> Verdict:
        return self.check_many([item])[0]

    def check_many(self, items: Iterable[str | Item]) -> list[Verdict]:
        # Verdicts hold no cycles, yet the collector would rescan the growing list, doubling the screen's time.
        collecting = gc.isenabled() and not self._parts.is_slow
        if collecting:
            gc.disable()
        try:
            return list(self.stream(items))
        finally:
            if collecting:
                gc.enable()

    def stream(self, items: Iterable[str | Item]) -> Iterator[Verdict]:
        """One verdict per item, in order, holding only a batch in memory."""
        if isinstance(items, str):
            raise InputError("check_many and stream take several items. For one text, use check.")
        if isinstance(items, Sized):
            self.announce(len(items))
        batch: list[Item] = []
        characters = 0
        for given in items:
            batch.append(_as_item(given))
            characters += len(batch[-1].text)
            if len(batch) >= self.batch_size or characters >= self._batch_characters:
                yield from self._check_batch(batch)
                batch, characters = [], 0
        if batch:
            yield from self._check_batch(batch)

    def _check_batch(self, batch: list[Item]) -> Iterator[Verdict]:
        started = time.perf_counter()
        shared = {
            "method": self.method,
            "model_id": self.model_id,
            "library_revision": self.library_revision,
            "checked_at": dt.datetime.now(dt.UTC),
        }
        items = [item for item in batch if not item.error]
        decisions = iter(self._decide(items) if items else ())
        seconds = (time.perf_counter() - started) / len(batch)
        for item in batch:
            decided: Decision = {"error": item.error, "cost": None} if item.error else next(decisions)
            spent = decided["cost"]
            decided["cost"] = spent + Cost(seconds=seconds) if spent else Cost(seconds=seconds)
            if decided["error"]:
                decided |= _UNDECIDED
            elif item.from_image:
                decided["explanation"] += _ONLY_ITS_TEXT
            yield Verdict(id=item.id, text=item.content, columns=item.columns, **shared, **decided)

    def _decide(self, items: list[Item]) -> list[Decision]:
        parts = self._parts
        if parts.is_slow and self._as_of != "item":
            items = [item.model_copy(update={"date": self._as_of}) for item in items]
        if parts.wording and not parts.wording_calls:
            wordings: Sequence[WordingResult | None] = parts.wording.judge(items)
            answered = {at for at, each in enumerate(wordings) if each and each.verdict != "unverified"}
            findings = self._findings(items, answered)
        else:
            findings = self._findings(items, ())
            wordings = self._paid_wordings(items, findings)
        decisions = [combine(*both, parts.evidence_calibration) for both in zip(findings, wordings, strict=True)]
        if parts.second_opinion:
            return parts.second_opinion.revise(items, decisions, findings, wordings)
        return decisions

    def _paid_wordings(self, items: list[Item], findings: Sequence[Finding | None]) -> list[WordingResult | None]:
        """An LLM is not paid to judge a greeting, or what the library has settled."""
        wording = self._parts.wording
        rows = [at for at, each in enumerate(findings) if not (each and each.reason in (None, "nothing_to_check"))]
        judged = dict(zip(rows, wording.judge([items[at] for at in rows]), strict=True)) if wording and rows else {}
        return [judged.get(at) for at in range(len(items))]

    def _findings(self, items: list[Item], answered: Collection[int]) -> Sequence[Finding | None]:
        if self._parts.router:
            return self._parts.router.judge(items, answered)
        if self.method not in ASKING:
            return [None] * len(items)
        nothing_found = None if self._parts.wording else Finding()
        return [nothing_found if has_claim(item.content) else nothing_to_check() for item in items]


_UNDECIDED: Decision = dict.fromkeys(("verdict", "leaning", "p_fake", "max_error", "reason", "patterns")) | {
    "basis": "none",
    "explanation": "This item could not be checked.",
    **{field: [] for field in ("claims", "citations", "highlights", "route")},
}


def _as_item(given: str | Item) -> Item:
    item = Item(text=given) if isinstance(given, str) else given
    if not isinstance(item, Item):
        raise InputError(f"An item is a string or an Item, not {type(given).__name__}.")
    if len(item.text) > MAX_TEXT_CHARACTERS:
        return Item(id=item.id, error=f"The text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters.")
    return item
