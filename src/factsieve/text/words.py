"""Words: where they are, their stems, and how much each says."""

import math
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import regex
import Stemmer

from factsieve.text.language import language_name

STEMMERS = f"Snowball {Stemmer.version().rpartition('.')[0]}"
"""Each minor release changes some stems."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Khmer}\p{Myanmar}\p{Lao}ー"
_TOKEN = regex.compile(rf"(?V1)(?P<unspaced>[{_UNSPACED}]+)|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+")
LINK = regex.compile(r"(?i)\b(?:https?://|www\.|pic\.twitter\.com/)[\x21-\x7e]+")
_TAG = regex.compile(r"[#@](\w+)")
_TAG_JOINT = regex.compile(r"(?<=\p{Ll})(?=[\p{Lu}\d])|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|_")
_DOTTED = regex.compile(r"\b(?:\p{Lu}\.){2,6}")
_MEANINGFUL = regex.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,:/-]\d+)*|[%?؟\p{Sc}]|[\p{L}\p{M}]+")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cs}]")
# A Turkish keyboard's capitals match English words in a pattern, but do not lower to them.
_LOOKALIKES = str.maketrans("’İı", "'Ii")

# On the Zipf scale "the" is 7.7, "said" 6.0, "water" 5.5 and "ferry" 4.1.
_FUNCTION_WORD_ZIPF = 6.2
_RAREST_ZIPF = 3.0


class Word(NamedTuple):
    text: str
    start: int
    end: int


def plain(text: str) -> str:
    """The text without links or lookalike characters, and with hashtags and handles spelled out."""
    text = LINK.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))).translate(_LOOKALIKES)
    text = _TAG.sub(lambda tag: " " + _TAG_JOINT.sub(" ", tag[1]), text)
    return " ".join(_DOTTED.sub(lambda letters: letters[0].replace(".", ""), text).split())


def split_words(text: str) -> Iterator[Word]:
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if not token.lastindex:
            yield Word(token[0], start, end)
            continue
        import rjieba  # slow to import, as is wordfreq, and the screen needs neither

        for word in rjieba.cut(token[0]):
            yield Word(word, start, start + len(word))
            start += len(word)


def search_terms(text: str, language: str) -> list[str]:
    """Stems, and pairs of characters for scripts without spaces, where no word splitter is always right."""
    terms = []
    for token in _TOKEN.finditer(text):
        if run := token["unspaced"]:
            terms += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        else:
            terms.append(stem(token[0], language))
    return terms


def letters(text: str) -> str:
    """What is left when case, spacing, punctuation and links are ignored: equal for copies of a text."""
    return "".join(_MEANINGFUL.findall(plain(text).casefold()))


@lru_cache(maxsize=200_000)
def stem(word: str, language: str) -> str:
    word = word.casefold()
    name = language_name(language).lower()
    return str(Stemmer.Stemmer(name, 0).stemWord(word)) if name in _stemmed_languages() else word


def zipf(word: str, language: str) -> float:
    """The word's frequency in general text: log10 of its uses per billion words, 0 if unknown."""
    return math.log10(_frequencies(language).get(word.casefold(), 1e-9)) + 9


@lru_cache(maxsize=200_000)
def information(word: str, language: str) -> float:
    """A weight like IDF that does not depend on what is in the library. Function words weigh nothing."""
    return max(0.0, _FUNCTION_WORD_ZIPF - max(zipf(word, language), _RAREST_ZIPF))


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    known = language in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(language, "small") if known else {}


@cache
def _stemmed_languages() -> frozenset[str]:
    return frozenset(Stemmer.algorithms())
