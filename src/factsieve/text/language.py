"""Which language a text is in."""

from functools import cache, lru_cache

import regex
from babel import Locale
from py3langid.langid import MODEL_FILE, LanguageIdentifier

ENGLISH = "en"
CHINESE = "zh"

# Widely published languages only: among all that the model knows, short English is often taken for a creole.
_CANDIDATES = (
    "am ar bg bn cs da de el en es fa fi fr gu he hi hr hu hy id it ja ka km kn ko ml mr my nl no pa pl pt ro ru "
    "si sk so sq sr sv sw ta te th tl tr uk ur vi yo zh"
)
# Names and figures alone sway the model a little; a sentence in another language beats English by far more.
_LEAD_OVER_ENGLISH = 14.0
_SAMPLE = 1000
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_LATIN_WORD = regex.compile(r"\p{Latin}+")


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages([code for code in _CANDIDATES.split() if code in identifier.nb_classes])
    return identifier


def detect_language(text: str) -> str:
    """A two-letter code. Text that gives no clear sign counts as English."""
    return _detect(text[:_SAMPLE])


@cache
def language_name(language: str) -> str:
    return str(Locale(ENGLISH).languages[language])


@lru_cache(maxsize=4096)
def _detect(sample: str) -> str:
    if len(_HAN.findall(sample)) > len(_LATIN_WORD.findall(sample)) and not _KANA.search(sample):
        return CHINESE
    scores: dict[str, float] = dict(_identifier().rank(sample.lower()))
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] - scores[ENGLISH] > _LEAD_OVER_ENGLISH else ENGLISH
