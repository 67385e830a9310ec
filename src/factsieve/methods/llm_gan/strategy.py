"""The detector's strategy, with every version that was tried."""

from typing import Literal

from pydantic import BaseModel

Stage = Literal["start", "adversary", "reflection"]


class Version(BaseModel):
    text: str
    stage: Stage
    score: float | None
    """AUC on the validation items, if rewrites are validated."""
    accepted: bool


class Strategy(BaseModel):
    llm: str
    """The detector's name. It is compared, never opened."""
    language: Literal["en", "zh"]
    versions: list[Version]
    rounds: int = 0
    caught: int = 0
    refused: int = 0
    unchanged: int = 0
    reflections: int = 0

    @property
    def current(self) -> Version:
        return next(version for version in reversed(self.versions) if version.accepted)

    @property
    def notes(self) -> list[str]:
        rewrites = self.versions[1:]
        forged = self.rounds - self.refused - self.unchanged
        return [
            f"The detector is the LLM {self.llm}. Its strategy is in strategy.md.",
            f"Of {self.rounds} rounds, {self.refused} were refused and {self.unchanged} gave back their source. "
            f"The detector caught {self.caught} of the other {forged} forgeries.",
            f"With {self.reflections} reflections, {sum(each.accepted for each in rewrites)} "
            f"of {len(rewrites)} rewrites were accepted.",
        ]

    def markdown(self) -> str:
        """An LLM wrote the texts, so they are set as code, where no markup takes effect."""
        history = (
            f"### {number}. {each.stage}, {'accepted' if each.accepted else 'rejected'}"
            f"{'' if each.score is None else f', validation AUC {each.score:.3f}'}\n\n    {each.text or '(empty)'}\n"
            for number, each in enumerate(self.versions)
        )
        return f"# Detection strategy\n\n    {self.current.text or '(empty)'}\n\n## History\n\n" + "\n".join(history)
