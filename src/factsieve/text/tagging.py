"""Parts of speech, for English and Chinese."""

import threading
from typing import Literal

import rjieba

from factsieve.text.language import CHINESE, ENGLISH
from factsieve.text.words import Word

Part = Literal["name", "noun", "verb", "modifier", "other"]

TAGGED_LANGUAGES = (ENGLISH, CHINESE)
_tagging = threading.Lock()

# By the start of a tag: Penn Treebank's for English, ICTCLAS's for Chinese. The first match counts.
_PARTS: dict[str, list[tuple[tuple[str, ...], Part]]] = {
    ENGLISH: [(("NNP",), "name"), (("NN",), "noun"), (("VB", "MD"), "verb"), (("JJ", "RB"), "modifier")],
    CHINESE: [
        (("nr", "ns", "nt"), "name"),
        (("n",), "noun"),
        (("v",), "verb"),
        (("a", "d", "z"), "modifier"),
    ],
}


def parts_of_speech(words: list[Word], language: str) -> list[Part]:
    """For running words in their original case, in one of TAGGED_LANGUAGES."""
    if language == CHINESE:
        tags = [rjieba.tag(word.text)[-1][1] for word in words]
    else:
        from textblob.en import parser  # slow to import

        with _tagging:  # its lexicon loads on first use, and would answer another thread half filled
            tags = [tag for _, tag in parser.find_tags([word.text for word in words])]
    return [next((part for starts, part in _PARTS[language] if tag.startswith(starts)), "other") for tag in tags]
