"""Reading a server's reply, in whatever wrapping it comes."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic import Field as Constrained

from factsieve.runtime.llm.form import Answer, Field, Question

_THINKING = re.compile(r"^.*</think>|<think>.*$", re.DOTALL)
_MOST_OBJECTS = 50
_LONGEST_REPLY = 200_000


class UnusableReplyError(Exception):
    def __init__(self, problem: str, *, cut_off: bool = False) -> None:
        super().__init__(problem)
        self.cut_off = cut_off


class _Token(BaseModel):
    token: str
    logprob: float | None = None
    top_logprobs: list[_Token] | None = None


class _Tokens(BaseModel):
    content: list[_Token] | None = None


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Tokens | None = None


class _Usage(BaseModel):
    total_tokens: int | None = None


class Reply(BaseModel):
    choices: list[_Choice] = Constrained(min_length=1)
    usage: _Usage | None = None

    @classmethod
    def read(cls, body: bytes) -> Reply:
        try:
            return cls.model_validate_json(body)
        except ValidationError:
            raise UnusableReplyError("its reply is not a chat completion") from None

    @property
    def tokens(self) -> int:
        return (self.usage and self.usage.total_tokens) or 0

    def answer(self, question: Question) -> Answer:
        choice = self.choices[0]
        content = choice.message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise UnusableReplyError("it refused to answer")
        forms = [
            values
            for found in _objects(_THINKING.sub("", text[:_LONGEST_REPLY]))
            if (values := _filled(found, question.fields))
        ]
        if not forms:
            cut_off = choice.finish_reason == "length"
            problem = "its reply was cut off" if cut_off else "its reply is not the JSON object asked for"
            raise UnusableReplyError(problem, cut_off=cut_off)
        if any(form != forms[0] for form in forms):  # one of them may be quoted from the item
            raise UnusableReplyError("its reply holds several different answers")
        tokens = (choice.logprobs and choice.logprobs.content) or []
        chances = {field.name: _chances(field, forms[0][field.name], tokens) for field in question.fields}
        return Answer(values=forms[0], chances={name: each for name, each in chances.items() if each})


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder, start = json.JSONDecoder(strict=False), 0
    for _ in range(_MOST_OBJECTS):
        if (start := text.find("{", start)) < 0:
            return
        try:
            found, start = decoder.raw_decode(text, start)
            yield found
        except ValueError, RecursionError:
            start += 1


def _filled(found: dict[str, Any], fields: Sequence[Field]) -> dict[str, str] | None:
    given = {key.casefold(): value for key, value in found.items()}
    values = {}
    for field in fields:
        value = given.get(field.name, False)
        if field.choices:
            matches = [choice for choice in field.choices if choice.casefold() == str(value).strip().casefold()]
            if not matches:
                return None
            values[field.name] = matches[0]
        elif value is None or isinstance(value, str):
            values[field.name] = (value or "").strip().encode(errors="replace").decode()
        else:
            return None
    return values


def _chances(field: Field, chosen: str, tokens: Sequence[_Token]) -> dict[str, float] | None:
    """From the alternatives to the token with which the field's value begins."""
    written = "".join(token.token for token in tokens)
    places = list(re.finditer(rf'(?i)"{field.name}"\s*:\s*"?', written))
    if not field.choices or not places:
        return None
    start, ends = places[-1].end(), list(accumulate(len(token.token) for token in tokens))
    at = next((at for at, end in enumerate(ends) if end > start), None)
    if at is None:
        return None
    before = tokens[at].token[: start - ends[at]]
    alternatives = {each.token: each.logprob for each in tokens[at].top_logprobs or [] if each.logprob is not None}
    weights: dict[str, float] = {}
    for token, logprob in alternatives.items():
        opening = token.removeprefix(before).strip(' ",').casefold()
        matches = [choice for choice in field.choices if opening and choice.casefold().startswith(opening)]
        if len(matches) == 1:
            weights[matches[0]] = weights.get(matches[0], 0.0) + math.exp(min(logprob, 0))
    if not weights.get(chosen) or len(alternatives) < 2:
        return None
    unlisted = math.exp(min(0, *alternatives.values())) / 2
    total = sum(weights.get(choice, unlisted) for choice in field.choices)
    return {choice: weights.get(choice, unlisted) / total for choice in field.choices}
