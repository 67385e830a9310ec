"""A hub model or folder in this process. Torch is imported only when the cache lacks an answer."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from factsieve.runtime.llm.form import Answer, Question
from factsieve.settings import Settings


class InProcess:
    remote_host = None
    always_gives_chances = True

    def __init__(self, name: str, settings: Settings) -> None:
        folder = Path(name).expanduser()
        is_folder = folder.is_dir()
        self._source, self._settings = str(folder) if is_folder else name, settings
        self.name = folder.resolve().name if is_folder else name
        files = sorted(folder.iterdir()) if is_folder else []
        state = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        self.identity = repr((self.name, settings.precision, state))

    def answer(self, questions: Sequence[Question]) -> Iterator[tuple[Question, Answer]]:
        from factsieve.runtime.llm.weights import shared_writer

        return shared_writer(self._source, self._settings.precision).fill(questions, self._settings.seed)
