"""What the values of a label column mean."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from factsieve.errors import InputError
from factsieve.reading.columns import RATING_NAMES, plain_name
from factsieve.reading.rows import listing
from factsieve.types import Label


def _meaning(label: Label, words: str) -> dict[str, Label]:
    return dict.fromkeys(words.split(", "), label)


WORDS = _meaning(
    "fake",
    "fake, fake news, hoax, rumor, rumour, misinformation, disinformation, fabricated, unreliable, refuted, "
    "pants on fire, pants fire, 假, 假新闻, 假新聞, 虚假, 虛假, 谣言, 謠言, 不实, 不實",
) | _meaning(
    "real",
    "real, real news, genuine, authentic, legit, legitimate, reliable, supported, not fake, non rumor, "
    "non rumour, nonrumor, nonrumour, 真, 真新闻, 真新聞, 真实, 真實, 非谣言, 非謠言, 属实, 屬實",
)
# In a fact-check these rate the claim. In a data set they may as well answer "is it fake?".
TRUTH_WORDS = _meaning(
    "fake",
    "false, incorrect, wrong, not true, untrue, really false, totally false, completely false, falso, falsa, bulo, "
    "faux, falsch, onwaar, fałsz, ложь, фейк, salah, hoaks, yanlış, زائف, خطأ, गलत, झूठ, 错误, 錯誤",
) | _meaning(
    "real",
    "true, correct, accurate, verdadero, verdadeiro, vrai, wahr, richtig, vero, waar, prawda, правда, benar, doğru, "
    "صحيح, सच, सही, 正确, 正確",
)
NEITHER = re.compile(
    r"half|mostly|barely|part(ly|ial)|mix|mislead|context|satire|dispute|conflict|not enough|other"
    r"|un(verif|proven|known|clear|sure|certain|rated)|部分|存疑|尚无定论"
)
CODE = re.compile(r"-?\d+(\.\d+)?|true|false|yes|no|[tfyn]")
EMPTY_MARKS = {"nan", "null", "none", "na", "n/a", "#n/a", "-"}


def read_labels(
    source: str, column: str, written: Iterable[str], fake_label: str | None, *, fact_checks: bool
) -> dict[str, Label | None]:
    """Map each value as written to its label, or to None if it is neither. Empty marks are left out."""
    keys = {value: _key(value) for value in sorted(set(written)) if value.casefold() not in EMPTY_MARKS}
    values = set(keys.values())
    fakes = {_key(value) for value in [fake_label, *fake_label.split(",")]} if fake_label else set()
    rated = fact_checks and (plain_name(column) in RATING_NAMES.split() or any(map(NEITHER.search, values)))
    meanings = _by_words(values, rated=rated)
    found = f"{source}: column {column!r} holds {listing(keys)}."
    unexplained = [value for value in values - fakes if not NEITHER.search(value)]

    # One --fake-label serves every file of a command, so a file that lacks it may still be plain.
    if values & fakes or (len(values) == 1 and _are_codes(values) and _are_codes(fakes) and not meanings):
        meanings = _by_flag(values, fakes)
        if "real" not in meanings.values() and any(map(CODE.fullmatch, unexplained)):
            raise InputError(f"{found} Cannot tell which means real: list the fakes, or write fake and real.")
    elif not meanings and (any(map(CODE.fullmatch, values)) or (unexplained and not fact_checks)):
        advice = f"None is {fake_label!r}." if fake_label else "Data sets differ on which means fake."
        raise InputError(f"{found} {advice} Say which with --fake-label.")
    return {value: meanings.get(key) for value, key in keys.items()}


def label_of_rating(rating: str) -> Label | None:
    """Of a fact-checker's words. "FALSE: the photo is older" is false; "True, but…" and "False context" are neither."""
    words, opening = WORDS | TRUTH_WORDS, re.split(r"[:：.。!]| [-–—] ", rating, maxsplit=1)[0]
    return words.get(_key(rating)) or ("fake" if words.get(_key(opening)) == "fake" else None)


def _key(value: str) -> str:
    """One spelling for "Pants-on-Fire!" and "pants on fire", and for 1 and 1.0."""
    words = re.sub(r"(?<=\w)[\s_-]+", " ", unicodedata.normalize("NFKC", value).casefold()).strip(" .!")
    return re.sub(r"(?<=\d)\.0+$", "", words)


def _are_codes(values: Collection[str]) -> bool:
    return bool(values) and all(map(CODE.fullmatch, values))


def _by_words(values: set[str], *, rated: bool) -> dict[str, Label]:
    # Beside "fake" or "real", "true" and "false" can only be ratings.
    words = WORDS | TRUTH_WORDS if rated or values & WORDS.keys() else WORDS
    return {value: words[value] for value in values & words.keys()}


def _by_flag(values: set[str], fakes: set[str]) -> dict[str, Label]:
    others = {value for value in values - fakes if not NEITHER.search(value)}
    meanings = _by_words(others, rated="true" not in fakes)
    if len(others) == 1 and not others & WORDS.keys() and (len(values) <= 2 or _are_codes(others)):
        meanings = dict.fromkeys(others, "real")
    return meanings | dict.fromkeys(fakes, "fake")
