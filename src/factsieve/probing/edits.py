"""One small change that makes a true claim another claim: its name, its number or its negation."""

from collections.abc import Callable

import regex

from factsieve.methods.facts.terms import Terms, read_terms
from factsieve.text.claims import find_statements
from factsieve.text.language import CHINESE, ENGLISH, detect_language

# Invented, so that no edit says something of a real person or place.
_OTHER_NAMES = {ENGLISH: "Varnholt", CHINESE: "青岚"}
_FACTOR = 3
_NEGATIONS = {
    ENGLISH: [
        (r"\bcan(?:not|['’]t)", "can"),
        (r"\bwon['’]t", "will"),
        (r" not\b(?! only)|n['’]t\b| never\b", ""),
        (r"\b(is|are|was|were|will|can|could|should|would)\b", r"\1 not"),
        (r"\b(has|have|had)(?= (?:been|\w+ed)\b)", r"\1 not"),
    ],
    CHINESE: [
        (r"不(?=[是会會能])|没(?=有)|沒(?=有)", ""),
        (r"已经?|已經", "没有"),
        (r"(?<![但于於还還])(是|会(?!议)|能(?!力))", r"不\1"),
    ],
}
_DENIALS = {ENGLISH: "It is not true that {}", CHINESE: "并没有{}"}


def _name(claim: Terms) -> str | None:
    if not claim.names:
        return None
    name = claim.text[claim.names[0][0].word.start : claim.names[0][-1].word.end]
    return claim.text.replace(name, _OTHER_NAMES.get(claim.language, _OTHER_NAMES[ENGLISH]))


def _number(claim: Terms) -> str | None:
    for quantity in claim.quantities:
        start, end = quantity.span
        digits = regex.search(r"(?<![\p{Latin}\d-])[0-9]{1,15}", claim.text, pos=start, endpos=end)
        if digits and quantity.sort in ("amount", "percent"):
            return f"{claim.text[: digits.start()]}{int(digits[0]) * _FACTOR + 1}{claim.text[digits.end() :]}"
    return None


def _negation(claim: Terms) -> str | None:
    for pattern, replacement in _NEGATIONS.get(claim.language, ()):
        if (changed := regex.sub(pattern, replacement, claim.text, count=1)) != claim.text:
            return str(changed)
    return _DENIALS[claim.language].format(claim.text) if claim.language in _DENIALS else None


EDITS: dict[str, Callable[[Terms], str | None]] = {"name": _name, "number": _number, "negation": _negation}


def edit(text: str, kind: str) -> str | None:
    """The text with the first central claim that allows it changed; None if none does."""
    language = detect_language(text)
    for statement in find_statements(text, language):
        start, end = statement.span
        if statement.central and (changed := EDITS[kind](read_terms(text[start:end], language))):
            return text[:start] + changed + text[end:]
    return None
