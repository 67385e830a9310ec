"""Putting a text into tabloid or sober style by rule. Cruder than an LLM, and free."""

import random
import tomllib
from importlib.resources import files
from typing import Any

import regex

from factsieve.methods.llm_gan.generator import Style
from factsieve.text.language import CHINESE, detect_language
from factsieve.text.sentences import split_sentences
from factsieve.text.words import LINK, zipf

_PHRASES: dict[str, Any] = tomllib.loads(files("factsieve.probing").joinpath("styles.toml").read_text(encoding="utf-8"))
_READ_CHARACTERS = 20_000
# A rewrite of an article is about this long, however long the article was.
_FIRST_SENTENCES, _MOST_SENTENCES = 4, 14
_LEAD_CHANCE, _ASIDE_CHANCE, _SHOUT_CHANCE = 0.35, 0.2, 0.25
_COMMON_ZIPF = 5.5
_DECORATION = regex.compile(r"[\p{Extended_Pictographic}\ufe0f#*]")
_SHOUTED = regex.compile(r"\b\p{Lu}{4,}\b")


def restyle_by_rule(text: str, style: Style, seed: int = 0) -> str | None:
    """None in a language for which there are no phrases."""
    language = detect_language(text)
    if language not in _PHRASES:
        return None
    dice, phrases = random.Random(repr((seed, style, text))), _PHRASES[language][style]
    gap, bare = "" if language == CHINESE else " ", LINK.sub("", text[:_READ_CHARACTERS])
    sentences = [" ".join(span.of(bare).split()) for span in split_sentences(bare)]
    later = range(_FIRST_SENTENCES, len(sentences))
    kept = sorted(dice.sample(later, min(len(later), _MOST_SENTENCES - _FIRST_SENTENCES)))
    parts = [dice.choice(phrases["openings"])]
    for number, sentence in enumerate(sentences[:_FIRST_SENTENCES] + [sentences[at] for at in kept]):
        sentence = _toned(_swapped(sentence, style, language), style, language, dice)
        if number and sentence and dice.random() < _LEAD_CHANCE:
            parts.append(dice.choice(phrases["leads"]))
            common = zipf(sentence.split()[0], language) > _COMMON_ZIPF
            sentence = sentence[0].lower() + sentence[1:] if common else sentence
        parts.append(sentence)
        if number and dice.random() < _ASIDE_CHANCE:
            parts.append(dice.choice(phrases["asides"]))
    return gap.join([*parts, dice.choice(phrases["endings"])])


def _swapped(sentence: str, style: Style, language: str) -> str:
    edge = "" if language == CHINESE else r"\b"
    for pair in _PHRASES[language]["swaps"]:
        old, new = pair if style == "tabloid" else reversed(pair)
        if old in sentence:
            sentence = regex.sub(f"{edge}{old}{edge}", new, sentence)
    return sentence


def _toned(sentence: str, style: Style, language: str, dice: random.Random) -> str:
    stop, cry = ("。", "！") if language == CHINESE else (".", "!")
    if style == "sober":
        calm = _SHOUTED.sub(lambda word: word[0].capitalize(), _DECORATION.sub("", sentence))
        return str(regex.sub("[!！]+", stop, calm)).strip()
    return sentence.removesuffix(stop) + cry if dice.random() < _SHOUT_CHANCE else sentence
