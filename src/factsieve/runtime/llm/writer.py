"""A chat model in this process filling in forms. We write the JSON and it only the values, so every reply is valid."""

import threading
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import jinja2
import torch

from factsieve.errors import InputError
from factsieve.runtime.llm.decoder import Decoder
from factsieve.runtime.llm.form import TOKENS_PER_WORD, Answer, Field, Question
from factsieve.runtime.llm.sampling import Sampler, is_looping, note_choice
from factsieve.types import Cost

# Writing is bound by memory traffic, so texts are written side by side, as many as fit this many tokens.
_GROUP_TOKENS = 2000
_GROUP_TOKENS_ON_A_GPU = 8000

Filling = Generator[list[int], torch.Tensor, Answer]
"""Is sent the logits of the next token, and yields the tokens to read next."""


class Writer:
    def __init__(self, name: str, model: Any, tokenizer: Any) -> None:
        self._tokenizer, self._on_gpu = tokenizer, model.device.type == "cuda"
        config = model.config.get_text_config()
        kinds = set(getattr(config, "layer_types", None) or ())
        if not kinds <= {"full_attention", "sliding_attention"} or not model.is_backend_compatible():
            raise InputError(f"{name} has an architecture that cannot run in process. Serve it, and use --llm-url.")
        window = getattr(config, "sliding_window", None) if kinds != {"full_attention"} else None
        self._context: int = window or config.max_position_embeddings
        self._decoder = Decoder(model)
        self._special = set(self._tokenizer.all_special_ids)
        self._busy = threading.Lock()

    def fill(self, questions: Sequence[Question], seed: int) -> Iterator[tuple[Question, Answer]]:
        prompts = {question: self.prompt(question) for question in questions}
        group: list[Question] = []
        for question in sorted(prompts, key=prompts.__getitem__):
            if len(prompts[question]) + question.reply_tokens > self._context:
                advice = f"Lower the setting llm_context to {self._context // 2}"
                yield question, Answer(error=f"The prompt is too long for the LLM. {advice}.", refused=True)
                continue
            group.append(question)
            size = sum(len(prompts[each]) + each.reply_tokens for each in group)
            writes = any(field.words for field in question.fields)
            if size > (_GROUP_TOKENS_ON_A_GPU if self._on_gpu else _GROUP_TOKENS * writes):
                yield from self._fill_group({each: prompts[each] for each in group}, seed)
                group = []
        if group:
            yield from self._fill_group({each: prompts[each] for each in group}, seed)

    def prompt(self, question: Question) -> list[int]:
        """Up to where the first value begins."""
        messages = question.messages
        text = joined = "\n\n".join(message["content"] for message in messages) + "\n"
        if self._tokenizer.chat_template:
            options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
            try:
                text = self._tokenizer.apply_chat_template(messages, **options)
            except jinja2.TemplateError:  # some models take no system message
                text = self._tokenizer.apply_chat_template([{"role": "user", "content": joined}], **options)
        opening = f'{text}{{"{question.fields[0].name}": "'
        return list(self._tokenizer.encode(opening, add_special_tokens=not self._tokenizer.chat_template))

    def _fill_group(self, prompts: dict[Question, list[int]], seed: int) -> list[tuple[Question, Answer]]:
        questions, read = list(prompts), [len(prompt) for prompt in prompts.values()]
        fillings = [self._filling(question, seed) for question in questions]
        for filling in fillings:
            next(filling)
        done = []
        with self._busy:
            logits = dict(enumerate(self._decoder.start(list(prompts.values()))))
            while logits:
                additions = {}
                for at, next_token in logits.items():
                    try:
                        additions[at] = fillings[at].send(next_token)
                        read[at] += len(additions[at])
                    except StopIteration as finished:
                        finished.value.cost = Cost(llm_calls=1, tokens=read[at])
                        done.append((questions[at], finished.value))
                logits = self._decoder.extend(additions) if additions else {}
        return done

    def _filling(self, question: Question, seed: int) -> Filling:
        answer, unread, sampler = Answer(), list[int](), Sampler(question, seed)
        for field in question.fields:
            is_first = field is question.fields[0]
            logits = yield [] if is_first else unread + self._continuation(f'", "{field.name}": "')
            if field.choices:
                spelled = [self._continuation(choice) for choice in field.choices]
                unread = spelled[note_choice(answer, field, logits[[tokens[0] for tokens in spelled]])]
            else:
                answer.values[field.name] = yield from self._write(field, logits, sampler)
                unread = []
        return answer

    def _write(self, field: Field, logits: torch.Tensor, sampler: Sampler) -> Generator[list[int], torch.Tensor, str]:
        """Until the closing quote, the limit, or the loop that small models fall into."""
        written: list[int] = []
        while len(written) < TOKENS_PER_WORD * field.words:
            token = sampler.choose(logits)
            piece = str(self._tokenizer.decode([token]))
            escaped = bool(written) and str(self._tokenizer.decode(written[-1:])).endswith("\\")
            if token in self._special or "\n" in piece or ('"' in piece and not escaped and '\\"' not in piece):
                written += self._continuation(piece.partition('"')[0]) if '"' in piece else []
                break
            written.append(token)
            if is_looping(written):
                break
            logits = yield [token]
        return str(self._tokenizer.decode(written)).replace('\\"', '"').replace("\\n", " ").strip(" \ufffd")

    def _continuation(self, text: str) -> list[int]:
        """Some tokenizers put a space before whatever comes first."""
        lead, whole = (self._tokenizer.encode(each, add_special_tokens=False) for each in ("\n", f"\n{text}"))
        return list(whole[len(lead) :])
