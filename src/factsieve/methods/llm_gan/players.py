"""What the detector and the reflector are asked, and how a strategy is rewritten."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from factsieve.methods.account import Account
from factsieve.methods.dossier import opened
from factsieve.methods.llm.opinion import ask_opinions
from factsieve.methods.prompting import compose
from factsieve.runtime.llm import LLM, Field
from factsieve.text.sentences import split_sentences
from factsieve.text.words import plain, split_words
from factsieve.types import Item

_UNBOUNDED_WORDS = 1000


class Lesson(NamedTuple):
    item: str
    text: str


def detect(
    llm: LLM, language: str, items: Sequence[Item], strategy: str, *, explain: bool | None = None
) -> list[Account]:
    """Equations 2 and 5 of the paper."""
    dossiers = [opened(item) for item in items]
    return ask_opinions(llm, f"llm_gan/prompts/{language}/detect", dossiers, explain=explain, strategy=strategy)


def reflect(
    llm: LLM, language: str, mistakes: Sequence[tuple[Item, Account]], examples: Sequence[Item]
) -> list[Lesson]:
    """Equation 6. A refusal teaches nothing."""
    style = llm.settings.reflector_style
    thinks = style.endswith("cot")
    fields = [Field("thinking", words=40), Field("feedback", words=40)][not thinks :]
    shared: dict[str, Any] = {"thinks": thinks, "examples": examples if style.startswith("few") else ()}
    template = f"llm_gan/prompts/{language}/reflect"
    questions = [
        compose(llm, template, fields, opened(item), explanation=opinion.reason, label=item.label, **shared)
        for item, opinion in mistakes
    ]
    answers = zip(mistakes, llm.ask(questions), strict=True)
    return [Lesson(item.content, text) for (item, _), answer in answers if (text := answer.values.get("feedback"))]


def rewrite(
    llm: LLM,
    language: str,
    player: Literal["generator", "detector"],
    current: str,
    lessons: Sequence[Lesson],
    **values: Any,
) -> str:
    """Equations 3, 4 and 7. If the model refuses, the strategy stays as it is."""
    most = llm.settings.max_strategy_words
    fields = [Field("strategy", words=most or _UNBOUNDED_WORDS)]
    template = f"llm_gan/prompts/{language}/rewrite-{player}"

    def ask(shown: str) -> str:
        (answer,) = llm.ask([compose(llm, template, fields, opened(Item()), current=shown, lessons=lessons, **values)])
        return plain(answer.values.get("strategy", ""))

    text = ask(current)
    # A small model often copies the strategy that it is shown. Shown none, it has to draw on the lessons.
    if player == "detector" and current and text == current and (learned := ask("")) not in current:
        text = f"{learned} {current}"
    return (_cut(text, most) if most else text) or current


def _cut(text: str, most: int) -> str:
    """At the end of a sentence, if there is one."""
    words = list(split_words(text))
    if len(words) <= most:
        return text
    limit = words[most].start
    return text[: max((span.end for span in split_sentences(text) if span.end <= limit), default=limit)].strip()
