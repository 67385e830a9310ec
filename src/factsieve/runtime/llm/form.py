"""What a language model is asked, and what it answers."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from factsieve.types import Cost

TOKENS_PER_WORD = 2
_TOKENS_PER_FIELD = 12


class Field(NamedTuple):
    """One of `choices`, which must start differently, or else free text of about `words` words at most."""

    name: str
    choices: tuple[str, ...] = ()
    words: int = 0

    @property
    def described(self) -> str:
        """In words, since a small model copies any sample value that it is shown."""
        kind = " or ".join(f'"{choice}"' for choice in self.choices) or f"text, up to {self.words} words"
        return f'"{self.name}" ({kind})'


class Question(NamedTuple):
    instructions: str
    """Ours, and the same for every item, so that a model reads them once."""
    material: str
    fields: tuple[Field, ...]
    temperature: float = 0.0
    private: bool = False

    @property
    def messages(self) -> list[dict[str, str]]:
        keys = ", ".join(field.described for field in self.fields)
        return [
            {"role": "system", "content": f"{self.instructions}\nReply with one JSON object only. Its keys: {keys}."},
            {"role": "user", "content": self.material},
        ]

    @property
    def schema(self) -> dict[str, Any]:
        properties = {
            field.name: {"type": "string"} | ({"enum": list(field.choices)} if field.choices else {})
            for field in self.fields
        }
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    @property
    def reply_tokens(self) -> int:
        return sum(_TOKENS_PER_FIELD + TOKENS_PER_WORD * field.words for field in self.fields)


class Answer(BaseModel):
    values: dict[str, str] = {}
    chances: dict[str, dict[str, float]] = {}
    """For each field with choices, the probability of each, if the model gives log-probabilities."""
    cost: Cost = Cost()
    error: str | None = None
    """Why there are no values."""
    refused: bool = False
    """Whether the fault lies with this question, so that asking later would not help, and another may do better."""

    def mean(self, name: str) -> float:
        """The expected value of a field whose choices are numbers."""
        chances = self.chances.get(name) or {self.values[name]: 1.0}
        return sum(float(choice) * chance for choice, chance in chances.items())
