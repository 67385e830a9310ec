"""The search index: a set of segments that can always be rebuilt from the database.

Segments never change and entries are keyed by content, so processes share the folder without locks.
The worst a race can do is index an entry twice.
"""

import uuid
from collections.abc import Collection
from pathlib import Path

import numpy as np

from factsieve import progress
from factsieve.library.entry import Entry
from factsieve.library.segment import Segment, count_terms
from factsieve.runtime.encoders import embed
from factsieve.settings import Settings
from factsieve.text.language import ENGLISH, detect_language
from factsieve.text.sentences import split_passages
from factsieve.text.words import plain

_ENTRIES_PER_SEGMENT = 2000
_PASSAGES_PER_STEP = 128
_MAX_SMALL_SEGMENTS = 16
_TITLE_LENGTH = 300


def titled(title: str | None, text: str) -> str:
    """A passage as the models read it."""
    return plain(text if not title or text.startswith(title) else f"{title[:_TITLE_LENGTH]} {text}")


class Index:
    def __init__(self, folder: Path | None, settings: Settings) -> None:
        self._folder = folder
        self._settings = settings
        self._segments: dict[str, Segment | None] = {}

    def segments(self) -> list[Segment]:
        """Those that the configured encoders made."""
        if self._folder:
            self._segments = {
                path.stem: self._segments.get(path.stem) or Segment.load(path)
                for path in sorted(self._folder.glob("*.safetensors"))
            }
        return [s for s in self._segments.values() if s and s.encoder == self._encoder(s.english)]

    def keys(self) -> set[int]:
        return {key for segment in self.segments() for key in segment.keys.tolist()}

    def add(self, entries: dict[int, Entry]) -> None:
        """Each segment is kept as soon as it is done, so an interrupted run does not start over."""
        keyed = list(entries.items())
        with progress.task("Indexing", len(keyed)) as advance:
            for start in range(0, len(keyed), _ENTRIES_PER_SEGMENT):
                chunk = dict(keyed[start : start + _ENTRIES_PER_SEGMENT])
                languages = {key: detect_language(plain(entry.content[:2000])) for key, entry in chunk.items()}
                for english in (True, False):
                    group = {key: chunk[key] for key in chunk if (languages[key] == ENGLISH) == english}
                    if group:
                        self._keep(self._build(group, languages, english, advance))

    def tidy(self, live: Collection[int]) -> None:
        """Drop what is no longer in the database, and merge small segments when they pile up."""
        self.segments()
        wanted = np.fromiter(live, np.int64)
        small: dict[tuple[str, bool], list[str]] = {}
        for name, segment in list(self._segments.items()):
            if segment is None:
                self._drop(name)
            elif not (alive := np.isin(segment.keys, wanted)).all():
                if alive.any():
                    self._keep(segment.select(alive))
                self._drop(name)
            elif len(segment.keys) < _ENTRIES_PER_SEGMENT // 2:
                small.setdefault((segment.encoder, segment.english), []).append(name)
        for names in small.values():
            if len(names) > _MAX_SMALL_SEGMENTS:
                self._keep(Segment.join([segment for name in names if (segment := self._segments[name])]))
                for name in names:
                    self._drop(name)

    def _build(
        self, entries: dict[int, Entry], languages: dict[int, str], english: bool, advance: progress.Advance
    ) -> Segment:
        passages = [(key, span) for key, entry in entries.items() for span in split_passages(entry.text)]
        keys = [key for key, _ in passages]
        texts = [titled(entries[key].title, span.of(entries[key].text)) for key, span in passages]
        encoder, vectors, seen = self._encoder(english), [], set[int]()
        for start in range(0, len(texts), _PASSAGES_PER_STEP):
            step = slice(start, start + _PASSAGES_PER_STEP)
            vectors.append(embed(encoder, texts[step], self._settings.precision))
            advance(len(set(keys[step]) - seen))
            seen.update(keys[step])
        terms = count_terms(texts, [languages[key] for key in keys])
        spans = np.array([span for _, span in passages], dtype=np.int64)
        return Segment(encoder, english, np.array(keys, dtype=np.int64), spans, np.concatenate(vectors), terms)

    def _encoder(self, english: bool) -> str:
        return self._settings.search_encoder if english else self._settings.search_encoder_multilingual

    def _keep(self, segment: Segment) -> None:
        name = uuid.uuid4().hex
        if self._folder:
            segment.save(self._folder / f"{name}.safetensors")
        self._segments[name] = segment

    def _drop(self, name: str) -> None:
        if self._folder:
            (self._folder / f"{name}.safetensors").unlink(missing_ok=True)
        del self._segments[name]
