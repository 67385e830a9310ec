"""Scripted language models. They test control flow, and say nothing of how well a real one judges."""

import json
from contextlib import contextmanager

from factsieve.runtime.llm import Answer
from factsieve.types import Cost
from tests.sites import site

SMALL_LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Scripted:
    """`script` takes a question and gives some of its values; "fake" is the chance of that verdict."""

    always_gives_chances = True

    def __init__(self, script=lambda question: {}, name="scripted", remote_host=None):
        self.script, self.name, self.remote_host = script, name, remote_host
        self.identity, self.questions = f"{name} {id(self)}", []

    def answer(self, questions):
        for question in questions:
            self.questions.append(question)
            given = self.script(question)
            chance = given.get("fake", 0.5)
            values = {field.name: field.choices[0] if field.choices else "" for field in question.fields}
            values |= {"verdict": "fake" if chance > 0.5 else "real"} | given
            yield (
                question,
                Answer(
                    values={field.name: values[field.name] for field in question.fields},
                    chances={"verdict": {"fake": chance, "real": 1 - chance}},
                    cost=Cost(llm_calls=1, tokens=10),
                    error=given.get("error"),
                ),
            )

    def asked_for(self, name):
        return [question for question in self.questions if name in [field.name for field in question.fields]]


def item_of(question):
    return json.loads(next(line for line in question.material.splitlines() if line.startswith("Item: "))[6:])


def completion(content, **choice):
    message = {"role": "assistant", "content": json.dumps(content) if isinstance(content, dict) else content}
    return {"choices": [{"message": message, "finish_reason": "stop"} | choice], "usage": {"total_tokens": 42}}


@contextmanager
def serving(*replies):
    """An OpenAI-compatible server on loopback that gives these replies in turn, and then the last again.

    A reply is a body, a (status, body, headers) triple, or a function of the request that gives either.
    """
    seen = []

    def answer(request):
        seen.append(request.body | {"path": request.path, "key": request.headers["Authorization"]})
        reply = replies[min(len(seen), len(replies)) - 1]
        return reply(request.body) if callable(reply) else reply

    with site(answer) as server:
        server.requests = seen
        yield server
