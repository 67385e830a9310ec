"""An encoder-decoder such as Flan-T5 filling in forms. It knows no JSON, so each field is a question."""

import threading
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import torch

from factsieve.runtime.llm.form import TOKENS_PER_WORD, Answer, Field, Question
from factsieve.runtime.llm.sampling import Sampler, is_looping, note_choice
from factsieve.types import Cost

# A whole run of letters that the vocabulary lacks becomes one token, so letters are counted, line by line.
_MOST_UNREAD = 0.3


class TextToText:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model, self._tokenizer = model, tokenizer
        self._busy = threading.Lock()

    def fill(self, questions: Sequence[Question], seed: int) -> Iterator[tuple[Question, Answer]]:
        for question in questions:
            with self._busy:
                answer = self._answer(question, seed)
            yield question, answer

    def _answer(self, question: Question, seed: int) -> Answer:
        if any(self._unread_share(line) > _MOST_UNREAD for line in question.material.splitlines()):
            return Answer(error="The LLM's vocabulary lacks this script. Name a multilingual LLM.", refused=True)
        answer, sampler, tokens = Answer(), Sampler(question, seed), 0
        for field in question.fields:
            prompt = self._tokenizer.encode(_asking(question, field, answer.values), verbose=False)
            steps = self._steps(prompt)
            logits, tokens = next(steps), tokens + len(prompt)
            if field.choices:
                spelled = self._tokenizer(list(field.choices), add_special_tokens=False).input_ids
                note_choice(answer, field, logits[[each[0] for each in spelled]])
                continue
            written: list[int] = []
            while len(written) < TOKENS_PER_WORD * field.words and not is_looping(written):
                if (token := sampler.choose(logits)) == self._tokenizer.eos_token_id:
                    break
                written.append(token)
                logits = steps.send(token)
            answer.values[field.name] = self._tokenizer.decode(written, skip_special_tokens=True).strip(' "')
            tokens += len(written)
        answer.cost = Cost(llm_calls=1, tokens=tokens)
        return answer

    @torch.inference_mode()
    def _steps(self, prompt: list[int]) -> Generator[torch.Tensor, int]:
        """Yields the logits of the next token, and is sent the one that was chosen."""
        model, cache = self._model, None
        read = model.get_encoder()(torch.tensor([prompt], device=model.device))
        token = model.config.decoder_start_token_id
        while True:
            last = torch.tensor([[token]], device=model.device)
            step = model(encoder_outputs=read, decoder_input_ids=last, cache=cache, use_cache=True)
            cache = step.cache
            token = yield step.logits[0, -1].float().cpu()

    def _unread_share(self, text: str) -> float:
        read = self._tokenizer(text, return_offsets_mapping=True, verbose=False)
        spans = zip(read.input_ids, read.offset_mapping, strict=True)
        unread = "".join(text[start:end] for token, (start, end) in spans if token == self._tokenizer.unk_token_id)
        return sum(map(str.isalpha, unread)) / max(sum(map(str.isalpha, text)), 1)


def _asking(question: Question, field: Field, answered: dict[str, str]) -> str:
    """The options are listed as in Flan's training."""
    so_far = "".join(f"{_spoken(name).capitalize()}: {value}\n" for name, value in answered.items() if value)
    options = "".join(f"\n- {choice}" for choice in field.choices)
    asked = f"What is the {_spoken(field.name)}?" + (options and f"\nOPTIONS:{options}")
    return f"{question.instructions}\n\n{question.material}\n{so_far}{asked}"


def _spoken(name: str) -> str:
    return name.replace("_", " ")
