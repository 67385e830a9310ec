"""The numbers, months and weekdays in a text."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Literal

import regex
from babel import dates

from factsieve.text.cues import LEXICON, NEVER
from factsieve.text.language import CHINESE
from factsieve.text.sentences import Span

Sort = Literal["amount", "percent", "year", "day", "month", "weekday"]

_DIGITS = r"\d{1,3}(?:[ ,.]\d{3})++(?!\d)(?:[.,]\d++)?|\d++(?:[.,]\d++)?"
_HAN_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"两": 2, "兩": 2, "〇": 0}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8}
_HAN_WEEKDAY = regex.compile(r"(?:星期|周|週|礼拜|禮拜)([一二三四五六日天])")
_PERCENT = regex.compile(r"\s?(?:%|per ?cent|por ciento|pour cent|prozent)", regex.IGNORECASE)
_ROUGHLY = 0.1


@dataclass(frozen=True)
class Quantity:
    span: Span
    sort: Sort
    value: float
    low: float
    high: float
    """With `low`, the values that the wording allows: "3.2 million" is anything that rounds to it."""

    def allows(self, other: Quantity) -> bool:
        return self.sort == other.sort and self.low <= other.value <= self.high

    def compatible(self, other: Quantity) -> bool:
        """Whether both could be true of one thing, allowing for loose rounding."""
        slack = _ROUGHLY * abs(self.value) if self.sort in ("amount", "percent") else 0
        overlapping = self.low <= other.high and other.low <= self.high
        return self.sort == other.sort and (overlapping or abs(self.value - other.value) <= slack)


def find_quantities(text: str, language: str) -> list[Quantity]:
    found = _calendar_words(text, language)
    taken = {at for quantity in found for at in range(*quantity.span)}
    months = [quantity.span for quantity in found if quantity.sort == "month"]
    numbers = [
        _number(match, text, language, months)
        for match in _number_pattern(language).finditer(text)
        if match.start("number") not in taken
    ]
    return sorted(
        found + _join_ranges(_join_spelled(numbers, text), text, language), key=lambda quantity: quantity.span
    )


def _number(match: regex.Match[str], text: str, language: str, months: list[Span]) -> Quantity:
    value, precision = _read(match["number"].lower(), language)
    scale = math.prod(_scale(word.lower(), language) for word in match.captures("scale"))
    value, precision = value * scale, precision * scale
    span = Span(match.start("number"), match.end())
    sort = _sort(match, value, text, months)
    if sort not in ("amount", "percent"):
        return Quantity(span, sort, value, value, value)
    low, high = value - precision * 0.499, value + precision * 0.499
    return Quantity(span, sort, value, 0 if match["at_most"] else low, math.inf if match["at_least"] else high)


def _sort(match: regex.Match[str], value: float, text: str, months: list[Span]) -> Sort:
    start, end = match.start("number"), match.end()
    after = text[end : end + 1]
    if _PERCENT.match(text, end) or text[:start].endswith("百分之"):
        return "percent"
    if after == "月" and value <= 12:
        return "month"
    beside_month = any(0 <= month.start - end <= 4 or 0 <= start - month.end <= 2 for month in months)
    if value <= 31 and (beside_month or (after and after in "日号號")):
        return "day"
    return "year" if len(match["number"]) == 4 and 1800 <= value <= 2100 and value % 1 == 0 else "amount"


def _read(number: str, language: str) -> tuple[float, float]:
    """The value, and the size of its last written digit."""
    if number[0].isdigit():
        whole, fraction = regex.fullmatch(r"(.*?)(?:[.,](\d+))?", number).groups()
        thousands = len(fraction or "") == 3 and whole != "0"
        decimal_mark = "." if language in ("en", CHINESE, "hi") else ","
        if thousands and number[-4] != decimal_mark:
            whole, fraction = whole + fraction, None
        return float(regex.sub(r"\D", "", whole) + "." + (fraction or "0")), 10.0 ** -len(fraction or "")
    if language == CHINESE:
        return _read_han(number), 1
    return sum(_number_words(language)[word] for word in regex.split(r"[- ]", number)), 1


def _read_han(number: str) -> float:
    total = section = digit = 0.0
    for character in number:
        if character in _HAN_DIGITS:
            digit = digit * 10 + _HAN_DIGITS[character]
        elif _HAN_SCALES[character] < 1e4:
            section, digit = section + (digit or 1) * _HAN_SCALES[character], 0
        else:
            total, section, digit = total + (section + digit) * _HAN_SCALES[character], 0, 0
    return total + section + digit


def _scale(word: str, language: str) -> float:
    return float(next(size for pattern, size in _scales(language).items() if regex.fullmatch(pattern, word)))


def _join_spelled(numbers: list[Quantity], text: str) -> list[Quantity]:
    """ "One hundred and eighty-one" is one number."""
    joined: list[Quantity] = []
    for number in numbers:
        last = joined[-1] if joined else None
        if last and text[last.span.end : number.span.start] in (" ", " and ") and number.value < last.value >= 100:
            span = Span(last.span.start, number.span.end)
            if not any(map(str.isdigit, span.of(text))):
                value = last.value + number.value
                joined[-1] = Quantity(span, number.sort, value, last.value + number.low, last.value + number.high)
                continue
        joined.append(number)
    return joined


def _join_ranges(numbers: list[Quantity], text: str, language: str) -> list[Quantity]:
    """Each end of "between 80 and 90" allows all that lies between them."""
    joint = regex.compile(rf"%?\s?(?:[-–~]|{LEXICON.get(language, {}).get('range', NEVER)})\s?\p{{Sc}}?")
    for at in range(len(numbers) - 1):
        first, last = numbers[at], numbers[at + 1]
        if first.value < last.value and joint.fullmatch(text, first.span.end, last.span.start):
            low, high = first.low, last.high
            sort = last.sort if first.sort == "amount" else first.sort
            if sort == last.sort:
                numbers[at] = Quantity(first.span, sort, first.value, low, high)
                numbers[at + 1] = Quantity(last.span, sort, last.value, low, high)
    return numbers


def _calendar_words(text: str, language: str) -> list[Quantity]:
    if language == CHINESE:
        days = [(m.span(), min("一二三四五六日天".index(m[1]), 6)) for m in _HAN_WEEKDAY.finditer(text)]
        return [Quantity(Span(*span), "weekday", day, day, day) for span, day in days]
    names, found = _calendar(language), []
    for word in regex.finditer(r"[\p{L}\p{M}]+", text):
        name = word[0].lower()
        verb = name in ("may", "march") and word[0].islower()
        if not verb and (known := names.get(name) or names.get(name.removesuffix("s"))):
            found.append(Quantity(Span(*word.span()), known[0], known[1], known[1], known[1]))
    return found


@cache
def _calendar(language: str) -> dict[str, tuple[Sort, int]]:
    months = [dates.get_month_names("wide", context, language) for context in ("format", "stand-alone")]
    if language == "en":
        months.append(dates.get_month_names("abbreviated", locale=language))
    names: dict[str, tuple[Sort, int]] = {
        name.lower(): ("month", number) for listing in months for number, name in listing.items()
    }
    return names | {name.lower(): ("weekday", n) for n, name in dates.get_day_names(locale=language).items()}


@cache
def _number_words(language: str) -> dict[str, int]:
    lexicon = LEXICON.get(language, {})
    words = {word: value for value, word in enumerate(lexicon.get("numbers", "").split())}
    return words | {word: 20 + 10 * at for at, word in enumerate(lexicon.get("tens", "").split())}


def _scales(language: str) -> dict[str, float]:
    return _HAN_SCALES if language == CHINESE else LEXICON.get(language, {}).get("scales", {})


@cache
def _number_pattern(language: str) -> regex.Pattern[str]:
    lexicon = LEXICON.get(language, {})
    scale = "|".join(_scales(language)) or NEVER
    if language == CHINESE:
        numerals = "".join(_HAN_DIGITS | _HAN_SCALES)
        # A lone 一 is usually the article or part of a word.
        spelled = rf"(?!一(?![{numerals}月])|十分|[百千万萬亿億])[{numerals}]++"
        number, edge = rf"(?<![\p{{Latin}}\d]-?)(?:{_DIGITS})|{spelled}", ""
    else:
        # "One" is usually the article or a pronoun, so it counts only in a longer number.
        words = "|".join(_number_words(language)) or NEVER
        one = next((word for word, value in _number_words(language).items() if value == 1), NEVER)
        spelled = rf"\b(?!{one}\b(?! (?:{scale})\b))(?:{words})(?:-(?:{words}))?\b"
        # "COVID-19" is a name, but the letters in "R1.3 trillion" are a currency.
        digits = rf"(?<![\p{{L}}\d]|\p{{L}}-|\d[.,])(?:{_DIGITS})|(?<=\p{{L}})(?:{_DIGITS})(?= (?:{scale})\b)"
        number, edge = f"{digits}|{spelled}", r"\b"
    bound = "|".join(rf"(?P<{side}>{lexicon.get(side, NEVER)})" for side in ("at_least", "at_most"))
    return regex.compile(
        rf"(?i)(?:{edge}(?:{bound}) ?\p{{Sc}}?)?(?P<number>{number})(?: ?(?P<scale>{scale}){edge})*(?:st|nd|rd|th)?"
    )
