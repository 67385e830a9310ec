"""A text reduced to what two texts must share to be about the same thing."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from factsieve.text import cues
from factsieve.text.language import CHINESE
from factsieve.text.quantities import Quantity, find_quantities
from factsieve.text.sentences import split_sentences
from factsieve.text.tagging import TAGGED_LANGUAGES, parts_of_speech
from factsieve.text.words import Word, information, split_words, stem, zipf

_COMMON_ZIPF = 4.3
_COMMON_NOUN_ZIPF = 3.2
_INFINITIVES = ("ar", "er", "ir", "are", "ere", "ire")
_SHARED_PREFIX = 5
_HEADLINE_CAPITALS = 0.7
# Where a capital letter does not mark a name: German gives one to every noun.
_CAPITALISES_NOUNS = ("de",)


@dataclass(frozen=True)
class Term:
    word: Word
    stem: str
    weight: float
    name: int | None
    """Words of one name, such as "Marlow Bay", share a number."""
    alias: str | None = None
    """The same for the words of "USA" and of "United States", but not of "South America"."""


@dataclass(frozen=True)
class Terms:
    text: str
    language: str
    words: list[Word]
    terms: list[Term]
    """The words that carry content, numbers and dates aside."""
    quantities: list[Quantity]

    @cached_property
    def names(self) -> list[list[Term]]:
        grouped: dict[int, list[Term]] = {}
        for term in self.terms:
            if term.name is not None:
                grouped.setdefault(term.name, []).append(term)
        return list(grouped.values())

    @cached_property
    def negated(self) -> bool:
        return cues.has("negation", self.text, self.language)

    @cached_property
    def things(self) -> set[Term]:
        """The nouns. Where nothing tells them apart, any word may be one."""
        if self.language in TAGGED_LANGUAGES:
            marks = [part in ("noun", "name") for part in parts_of_speech(self.words, self.language)]
        elif self.language in _CAPITALISES_NOUNS:
            marks = [word.text[0].isupper() for word in self.words]
        elif "article" in cues.LEXICON[self.language]:
            marks = [True, *(cues.has("article", word.text, self.language) for word in self.words[:-1])]
        else:
            return set(self.terms)
        nouns = {word for word, is_noun in zip(self.words, marks, strict=False) if is_noun}
        verbs = {
            word
            for before, word in pairwise(self.words)
            if cues.has("before_verb", before.text, self.language)
            or (before.text in ("de", "a", "di") and word.text.endswith(_INFINITIVES))
        }
        return {term for term in self.terms if term.word in nouns and term.word not in verbs}

    @cached_property
    def _stems(self) -> set[str]:
        initials = {_initials(name) for name in self.names if len(name) > 1}
        return {stem(word.text, self.language) for word in self.words} | initials

    @cached_property
    def _stems_by_prefix(self) -> dict[str, list[str]]:
        grouped: dict[str, list[str]] = {}
        for each in self._stems:
            grouped.setdefault(each[:_SHARED_PREFIX], []).append(each)
        return grouped

    def holds(self, term: Term) -> bool:
        if term.alias and any(own.alias == term.alias for own in self.terms):
            return True
        if self.language == CHINESE:
            return term.stem in self.text.casefold()
        return any(_akin(term.stem, other) for other in self._stems_by_prefix.get(term.stem[:_SHARED_PREFIX], ()))

    def holds_name(self, name: list[Term]) -> bool:
        """ "Okafor" stands for "Ines Okafor" and "WHO" for its long form, but "Tom Okafor" does not."""
        stems = {term.stem for term in name}
        if len(name) > 1 and _initials(name) in self._stems:
            return True
        if all(self.holds(term) for term in name):
            return True
        shortened = [{term.stem for term in own} for own in self.names]
        return len(name) > 1 and any(own < stems and name[-1].stem in own for own in shortened)

    def share_in(self, other: Terms, *, names: bool = True) -> float:
        """The share of this text's weight that the other text holds."""
        terms = {term.stem: term for term in self.terms if names or term.name is None}.values()
        held = sum(term.weight * other._portion(term) for term in terms)
        total = sum(term.weight for term in terms)
        return held / total if total else float(not names)

    def _portion(self, term: Term) -> float:
        if self.language == CHINESE and not self.holds(term) and term.name is None and not term.stem.isascii():
            # Chinese near-synonyms tend to share a character.
            return sum(character in self.text for character in term.stem) / len(term.stem)
        return float(self.holds(term))


@lru_cache(maxsize=4096)
def read_terms(text: str, language: str) -> Terms:
    words = list(split_words(text))
    quantities = find_quantities(text, language)
    counted = {at for quantity in quantities for at in range(*quantity.span)}
    terms: list[Term] = []
    for word, is_name in zip(words, _mark_names(text, words, language), strict=True):
        weight = information(word.text, language)
        is_name = is_name and not cues.has("honorific", word.text, language)
        if (
            not counted.isdisjoint(range(word.start, word.end if language == CHINESE else word.start + 1))
            or not (weight or is_name)
            or cues.has("negation", word.text, language)
        ):
            continue
        last = terms[-1] if terms else None
        joined = last and last.name is not None and text[last.word.end : word.start] in ("", " ", "-")
        name = (last.name if last and joined else len(terms)) if is_name else None
        terms.append(Term(word, stem(word.text, language), max(weight, 1.0) if is_name else weight, name))
    return Terms(text, language, words, _with_aliases(terms, language), quantities)


def _with_aliases(terms: list[Term], language: str) -> list[Term]:
    marked = []
    for name, run in groupby(terms, key=lambda term: term.name):
        own = list(run)
        alias = None if name is None else cues.usual_name(" ".join(term.word.text for term in own), language)
        marked += [replace(term, alias=alias) for term in own] if alias else own
    return marked


def _mark_names(text: str, words: list[Word], language: str) -> list[bool]:
    if language == CHINESE:
        return [part == "name" for part in parts_of_speech(words, language)]
    capitals = [word.text[0].isupper() and len(word.text) > 1 for word in words]
    common = _COMMON_NOUN_ZIPF if language in _CAPITALISES_NOUNS else _COMMON_ZIPF
    rare = [zipf(word.text, language) < common for word in words]
    if language in _CAPITALISES_NOUNS or sum(capitals) > _HEADLINE_CAPITALS * len(words):
        return [capital and is_rare for capital, is_rare in zip(capitals, rare, strict=True)]
    openings = {sentence.start for sentence in split_sentences(text)}
    marks = []
    for at, word in enumerate(words):
        opens = word.start in openings or text[word.start - 1] in "\"“'‘" or text[: word.start].endswith(": ")
        marks.append(capitals[at] and (not opens or _opens_with_name(words[at : at + 2], language)))
    return marks


def _opens_with_name(words: list[Word], language: str) -> bool:
    first = words[0].text
    if first.isupper() or (information(first, language) and len(words) > 1 and words[1].text.istitle()):
        return True
    return not zipf(first, language)


def _initials(name: list[Term]) -> str:
    return "".join(term.stem[0] for term in name)


def _akin(one: str, other: str) -> bool:
    """Of two stems that start alike. Stemmers leave "Nigeria" and "Nigerian" apart."""
    root = max(len(one), len(other)) - 2
    return one[:root] == other[:root]
