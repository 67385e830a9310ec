"""The one entry point for checking items."""

import datetime as dt
import gc
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from factsieve.errors import InputError
from factsieve.evaluation.trials import as_sources, settings_with
from factsieve.methods.auto import combine
from factsieve.methods.finding import Finding, nothing_to_check
from factsieve.model import Model
from factsieve.reading import USUAL_COLUMNS, Columns
from factsieve.reading.rows import MAX_TEXT_CHARACTERS
from factsieve.settings import Settings, home_folder
from factsieve.storage import DATABASE_FILE
from factsieve.text.claims import has_claim
from factsieve.types import Cost, Item, Verdict

if TYPE_CHECKING:
    from factsieve.library import Library
    from factsieve.methods.facts import Router

Paths = str | Path | Sequence[str | Path]

METHODS = ("auto", "screen", "slim")
# Results appear batch by batch, so batches are small where each item is slow.
_FAST_BATCH, _SLOW_BATCH = 512, 16
_BATCH_CHARACTERS = 1_000_000


class Checker:
    """Checks items against a library, a trained model, or both.

    `library` is a Library, its folder, None for the home's library or False for none.
    `as_of` ignores sources dated later; "item" uses each item's own date.
    """

    def __init__(
        self,
        model: Model | str | Path | None = None,
        library: "Library | str | Path | Literal[False] | None" = None,
        *,
        method: str | None = None,
        cases: Paths = (),
        evidence: Paths = (),
        columns: Columns = USUAL_COLUMNS,
        as_of: dt.date | Literal["item"] | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> None:
        settings = settings_with(settings, overrides, use_home=True)
        self.model = model if model is None or isinstance(model, Model) else Model.load(model, settings.precision)
        self.method = method or (self.model.method if self.model and not (cases or evidence) else "auto")
        if self.method not in METHODS:
            raise InputError(f"There is no method '{self.method}'. Choose from: {', '.join(METHODS)}.")
        if self.model and self.method not in ("auto", self.model.card.scorer):
            raise InputError(
                f"This model's scorer is '{self.model.card.scorer}'. "
                f"For the method '{self.method}', train one with --method {self.method}."
            )
        if not (as_of in (None, "item") or isinstance(as_of, dt.date)):
            raise InputError(f"as_of takes a datetime.date, not {as_of!r}.")
        self._as_of = as_of
        self._wording = self._evidence_calibration = None
        if self.model:
            given = settings.model_dump(include={"max_error", "fake_rate"}, exclude_unset=True)
            self._wording = self.model.wording(**given)
            self._evidence_calibration = self.model.evidence_calibration(**given)

        self._library: Library | None = None
        self._router: Router | None = None
        if self.method == "auto":
            self._consult(library, as_sources(cases), as_sources(evidence), columns, settings)
        elif cases or evidence:
            raise InputError(f"The method '{self.method}' never searches cases or evidence. Use --method auto.")
        if not self._wording and not self._router:
            raise InputError(_nothing_to_consult(self.method))

    def _consult(
        self,
        library: "Library | str | Path | Literal[False] | None",
        cases: Sequence[str | Path],
        evidence: Sequence[str | Path],
        columns: Columns,
        settings: Settings,
    ) -> None:
        if library is None:
            library = home_folder() if (home_folder() / DATABASE_FILE).exists() else False
        if library is False and not cases and not evidence:
            return
        from factsieve.library import Library
        from factsieve.methods.facts import Router

        if isinstance(library, str | Path):
            if not (Path(library).expanduser() / DATABASE_FILE).exists():
                raise InputError(f"There is no library in {library}.")
            library = Library(library, settings=settings)
        self._library = searched = library or None
        if cases or evidence:
            searched = Library.temporary(settings=settings, over=searched)
            searched.add(cases, "case", columns)
            searched.add(evidence, "evidence", columns)
        if searched and not searched.is_empty():
            self._router = Router(searched, settings)

    @property
    def model_id(self) -> str | None:
        return self.model.id if self.model else None

    @property
    def library_revision(self) -> int | None:
        return self._library.revision if self._library else None

    def check(self, item: str | Item) -> Verdict:
        return self.check_many([item])[0]

    def check_many(self, items: Iterable[str | Item]) -> list[Verdict]:
        # Verdicts hold no cycles, yet the collector would rescan the growing list, doubling the screen's time.
        collecting = gc.isenabled()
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
        most = _SLOW_BATCH if self._router else _FAST_BATCH
        batch: list[Item] = []
        characters = 0
        for given in items:
            batch.append(_as_item(given))
            characters += len(batch[-1].text)
            if len(batch) >= most or characters >= _BATCH_CHARACTERS:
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
            "patterns": None,
        }
        items = [item for item in batch if not item.error]
        findings = self._findings(items)
        wordings = self._wording.judge(items) if self._wording and items else [None] * len(items)
        decisions = (combine(*both, self._evidence_calibration) for both in zip(findings, wordings, strict=True))
        seconds = (time.perf_counter() - started) / len(batch)
        for item in batch:
            decided = _UNDECIDED if item.error else next(decisions)
            cost = Cost(seconds=seconds)
            yield Verdict(id=item.id, text=item.content, error=item.error, cost=cost, **shared, **decided)

    def _findings(self, items: list[Item]) -> Sequence[Finding | None]:
        if self._router:
            if self._as_of != "item":
                items = [item.model_copy(update={"date": self._as_of}) for item in items]
            return self._router.judge(items)
        if self.method == "auto":
            return [None if has_claim(item.content) else nothing_to_check() for item in items]
        return [None] * len(items)


_UNDECIDED: dict[str, Any] = dict.fromkeys(("verdict", "leaning", "p_fake", "max_error", "reason")) | {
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


def _nothing_to_consult(method: str) -> str:
    train = "train a model with `factsieve train FILE --out DIR` and pass --model DIR"
    if method != "auto":
        return f"The method '{method}' needs a model: {train}."
    return (
        "There is nothing to check against. Add fact-checks with `factsieve library add FILE --as cases`, "
        f"or {train}. To see an example, run `factsieve demo`."
    )
