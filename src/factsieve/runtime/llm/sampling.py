"""From a model's logits to its next token, or to its pick among a field's choices."""

import hashlib

import torch

from factsieve.runtime.llm.form import Answer, Field, Question

_LIKELIEST = 40
_REPEAT_LENGTH = 5


class Sampler:
    """Seeded by the question, so that an answer does not depend on what else is asked."""

    def __init__(self, question: Question, seed: int) -> None:
        digest = hashlib.sha256(repr((seed, question)).encode()).digest()
        self._random = torch.Generator().manual_seed(int.from_bytes(digest[:7]))
        self._temperature = question.temperature

    def choose(self, logits: torch.Tensor) -> int:
        if not self._temperature:
            return int(logits.argmax())
        likeliest = logits.topk(min(_LIKELIEST, len(logits)))
        chances = (likeliest.values / self._temperature).softmax(0)
        return int(likeliest.indices[torch.multinomial(chances, 1, generator=self._random)])


def is_looping(written: list[int]) -> bool:
    tail = written[-_REPEAT_LENGTH:]
    return sum(written[at : at + _REPEAT_LENGTH] == tail for at in range(len(written))) > 2


def note_choice(answer: Answer, field: Field, logits: torch.Tensor) -> int:
    """Given a logit for each choice, fill in the field, and return the position of the likeliest."""
    chances = logits.double().softmax(0)
    answer.chances[field.name] = dict(zip(field.choices, chances.tolist(), strict=True))
    answer.values[field.name] = field.choices[chances.argmax()]
    return int(chances.argmax())
