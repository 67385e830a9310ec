"""Words that negate, debunk, attribute or ask, by language. The lists are in cues.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import regex

from factsieve.text.language import CHINESE

Cue = Literal[
    "negation", "debunk", "mixed", "hearsay", "attribution", "complement", "vouching", "question", "doubt",
    "open", "chatter", "yes", "no", "honorific", "article", "before_verb", "today", "passing",
]  # fmt: skip

LEXICON: dict[str, dict[str, Any]] = tomllib.loads(
    files("factsieve.text").joinpath("cues.toml").read_text(encoding="utf-8")
)

_OPENERS = ("open", "chatter", "yes", "no")
_QUESTION_MARK = regex.compile(r"[?？؟][^\w?？؟]*+$|^¿")
NEVER = "(?!)"


def count(cue: Cue, text: str, language: str) -> int:
    return len(_pattern(cue, language).findall(text.lower()))


def has(cue: Cue, text: str, language: str) -> bool:
    return _pattern(cue, language).search(text.lower()) is not None


def without(cue: Cue, text: str, language: str) -> str:
    return str(_pattern(cue, language).sub(" ", text))


def after(cue: Cue, text: str, language: str) -> str | None:
    """What follows the first such word, if there is one."""
    found = _pattern(cue, language).search(text)
    return text[found.end() :] if found else None


def usual_name(name: str, language: str) -> str | None:
    """For something that goes by several names, the first in its list."""
    return next((group[0] for group in LEXICON.get(language, {}).get("aliases", ()) if name in group), None)


def is_question(sentence: str, language: str) -> bool:
    if _QUESTION_MARK.search(sentence):
        return True
    return has("question", sentence, language) and (language == CHINESE or not sentence.endswith((".", "!")))


@cache
def _pattern(cue: Cue, language: str) -> regex.Pattern[str]:
    edge = "" if language == CHINESE else r"\b"
    opening = r"^\W*" if cue in _OPENERS else edge
    return regex.compile(f"(?i){opening}(?:{LEXICON.get(language, {}).get(cue, NEVER)}){edge}")
