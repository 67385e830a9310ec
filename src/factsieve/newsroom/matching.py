"""How stored checks are found again: by their words, and as repeats of one claim."""

import hashlib
import unicodedata

import regex

from factsieve.text.claims import Statement, find_statements
from factsieve.text.language import CHINESE, ENGLISH, detect_language
from factsieve.text.words import letters, plain, search_terms, zipf

_SEARCHED_CHARACTERS = 50_000
# Words are indexed by their openings, so that "vacc" finds "vaccines" in any language.
_TERM_LENGTH = 4
_MOST_TERMS = 4
_IDEOGRAPH = regex.compile(r"\p{Han}")
_AROUND_WORDS = "\"'“”‘’«»「」,.;:!?()。"


def searchable(*texts: str | None) -> str:
    joined = " ".join(filter(None, texts))[:_SEARCHED_CHARACTERS].replace("\0", " ")  # SQLite stops reading at a NUL
    return unicodedata.normalize("NFKC", joined).casefold()


def terms_of(text: str) -> set[str]:
    """Scripts without spaces are indexed by pairs of characters, and ideographs also singly."""
    return {word[:_TERM_LENGTH] for word in _words(text)} | set(_IDEOGRAPH.findall(text))


def searched_words(query: str) -> list[str]:
    """Without the quotation marks and commas that people type around them."""
    return [word.strip(_AROUND_WORDS) or word for word in query.split()]


def rarest_terms(query: str) -> list[str]:
    words = [word for word in _words(query) if len(word) > 1 or word.isascii() or _IDEOGRAPH.match(word)]
    words.sort(key=lambda word: zipf(word, ENGLISH))
    return list(dict.fromkeys(word[:_TERM_LENGTH] for word in words))[:_MOST_TERMS]


def statements_of(text: str) -> list[Statement]:
    return find_statements(text, detect_language(plain(text[:_SEARCHED_CHARACTERS])))


def claim_key(text: str) -> int:
    """Equal for items that state the same in the same words, whatever their links, greetings and punctuation.

    A debunk keeps its own words, so that it is never filed with the claim that it quotes.
    """
    if text[:4].casefold() == "rt @":
        text = text.partition(":")[2] or text
    statements = statements_of(text)
    asserts = statements and not any(each.disowned for each in statements)
    return text_key(" ".join(each.text for each in statements) if asserts else text)


def text_key(text: str) -> int:
    return int(hashlib.sha256((letters(text) or text).encode()).hexdigest()[:15], 16)


def _words(text: str) -> list[str]:
    return search_terms(text, CHINESE)  # the one language that no stemmer changes
