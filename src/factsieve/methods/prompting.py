"""Prompts from template files. A template holds our instructions, a line of three dashes, then the material."""

import json
from collections.abc import Sequence
from typing import Any

import jinja2

from factsieve.methods.dossier import Dossier
from factsieve.runtime.llm import LLM, Field, Question
from factsieve.text.instructions import without_control_tokens, without_instructions

# Few tokenizers get fewer bytes into a token than this, in any script.
_BYTES_PER_TOKEN = 2.5
_SHORTEST_CUT = 40
_SHRINK = 0.8


@jinja2.pass_context
def _data(context: jinja2.runtime.Context, text: str, most_bytes: int | None = None, *, advice: bool = False) -> str:
    """A stranger's text as one JSON string, which nothing inside it can close. `advice` keeps its commands."""
    limit = min(most_bytes or context["cut"], context["cut"])
    cleaned = (without_control_tokens if advice else without_instructions)(text[: 2 * limit])
    whole = " ".join(cleaned.split()).encode(errors="replace")
    shown = whole[:limit].decode(errors="ignore") + ("…" if len(whole) > limit else "")
    return json.dumps(shown, ensure_ascii=False)


def _own(strategy: str) -> str:
    """A strategy is meant to instruct, so it keeps its commands."""
    return json.dumps(" ".join(without_control_tokens(strategy).split()), ensure_ascii=False)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("factsieve.methods", ""),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(data=_data, own=_own)


def compose(llm: LLM, template: str, fields: Sequence[Field], dossier: Dossier, **values: Any) -> Question:
    """The longest texts are cut until the prompt and its reply fit the model's context."""
    cut = budget = int(llm.settings.llm_context * _BYTES_PER_TOKEN)
    while True:
        rendered = _TEMPLATES.get_template(f"{template}.jinja").render(values, dossier=dossier, cut=cut)
        instructions, _, material = rendered.partition("\n---\n")
        question = Question(instructions.strip(), material.strip(), tuple(fields), llm.settings.llm_temperature)
        size = sum(len(message["content"].encode()) for message in question.messages)
        if size + question.reply_tokens * _BYTES_PER_TOKEN <= budget or cut <= _SHORTEST_CUT:
            return question._replace(private=dossier.item.private)
        cut = int(cut * _SHRINK)
