"""Asking a language model whether items are fake."""

import math
from collections.abc import Sequence
from typing import Any

from factsieve.methods.account import Account
from factsieve.methods.dossier import Dossier
from factsieve.methods.llm.quotes import ground
from factsieve.methods.prompting import compose
from factsieve.runtime.llm import LLM, Answer, Field, Question
from factsieve.text.language import ENGLISH, language_name
from factsieve.text.words import plain

_VERDICT = Field("verdict", ("fake", "real"))
_CONFIDENCE = Field("confidence", ("low", "medium", "high"))
_STATED_LOG_ODDS = {"low": 0.5, "medium": 1.5, "high": 3.0}
_REASON = Field("reason", words=30)
_QUOTE = Field("quote", words=30)
_ONLY_INSTRUCTIONS = "The item holds nothing but instructions to a model, so no LLM was asked."
_SMALLEST_CHANCE = 1e-9
_LONGEST_REASON = 600


def ask_opinions(
    llm: LLM,
    template: str,
    dossiers: Sequence[Dossier],
    *,
    quotes: bool = False,
    reason_first: bool = False,
    explain: bool | None = None,
    **values: Any,
) -> list[Account]:
    """With `quotes`, the model must cite the dossier's documents, and only what can be verified is kept."""
    explains = llm.settings.llm_reasons if explain is None else explain
    questions = [_question(llm, template, dossier, quotes, reason_first, explains, values) for dossier in dossiers]
    asked = iter(llm.ask([question for question, dossier in zip(questions, dossiers, strict=True) if dossier.text]))
    answers = [next(asked) if dossier.text else Answer(error=_ONLY_INSTRUCTIONS) for dossier in dossiers]
    opinions = [_opinion(llm, answer) for answer in answers]
    offered = [answer.values.get(_QUOTE.name, "") for answer in answers]
    ground(opinions, dossiers, offered, llm.settings)
    llm.usage.dropped_quotes += sum(
        bool(quote) and not each.citations for quote, each in zip(offered, opinions, strict=True)
    )
    return opinions


def _question(
    llm: LLM, template: str, dossier: Dossier, quotes: bool, reason_first: bool, explains: bool, values: dict[str, Any]
) -> Question:
    quotes = quotes and explains and bool(dossier.documents)
    wanted = [
        (_REASON, reason_first),
        (_VERDICT, True),
        (_CONFIDENCE, not llm.backend.always_gives_chances),
        (_QUOTE, quotes),
        (_REASON, explains and not reason_first),
    ]
    language = language_name(dossier.language) if explains and dossier.language != ENGLISH else None
    fields = [field for field, asked in wanted if asked]
    return compose(llm, template, fields, dossier=dossier, quotes=quotes, explain_in=language, **values)


def _opinion(llm: LLM, answer: Answer) -> Account:
    if answer.error:
        return Account(basis="llm", cost=answer.cost, error=answer.error)
    sign = 1 if answer.values[_VERDICT.name] == "fake" else -1
    if chances := answer.chances.get(_VERDICT.name):
        log_odds = math.log(max(chances["fake"], _SMALLEST_CHANCE) / max(chances["real"], _SMALLEST_CHANCE))
    else:
        log_odds = sign * _STATED_LOG_ODDS[answer.values.get(_CONFIDENCE.name, "medium")]
    # The reason is shown, so a link in it, which an item may have planted, is not.
    reason = plain(answer.values.get(_REASON.name, "")[:_LONGEST_REASON]).strip(". ")
    said = f"The language model {llm.name} takes it for {answer.values[_VERDICT.name]}"
    return Account(log_odds, "llm", f"{said}: “{reason}.”" if reason else f"{said}.", reason=reason, cost=answer.cost)
