"""The search index: a set of segments that can always be rebuilt from the database.

Segments never change and entries are keyed by content, so processes share the folder without locks.
The worst a race can do is index an entry twice.
"""

import threading
import uuid
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np

from factsieve import progress
from factsieve.library.entry import Entry
from factsieve.library.segment import Contents, Segment, count_terms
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
        self._in_memory: dict[str, Segment] = {}
        self._contents: dict[str, Contents | None] = {}
        self._turn = threading.RLock()

    def lacking(self, keys: Collection[int]) -> set[int]:
        held = [contents.keys for contents in self._usable().values()]
        wanted = np.fromiter(keys, np.int64)
        return set(wanted[~np.isin(wanted, np.concatenate(held))].tolist()) if held else set(keys)

    def segments_with(self, keys: Collection[int]) -> list[Segment]:
        wanted = np.sort(np.fromiter(keys, np.int64))
        names = [name for name, contents in self._usable().items() if _among(contents.keys, wanted).any()]
        return list(filter(None, map(self._load, names)))

    def add(self, entries: dict[int, Entry]) -> list[Segment]:
        """Each segment is kept as soon as it is done, so an interrupted run does not start over."""
        keyed, made = list(entries.items()), []
        with progress.task("Indexing", len(keyed)) as advance:
            for start in range(0, len(keyed), _ENTRIES_PER_SEGMENT):
                chunk = dict(keyed[start : start + _ENTRIES_PER_SEGMENT])
                languages = {key: detect_language(plain(entry.content[:2000])) for key, entry in chunk.items()}
                # The larger group goes first, so that preparing a second encoder does not pass for the pace.
                for english, _ in Counter(language == ENGLISH for language in languages.values()).most_common():
                    group = {key: chunk[key] for key in chunk if (languages[key] == ENGLISH) == english}
                    made.append(self._build(group, languages, english, advance))
                    self.keep(made[-1])
        self._merge_small()
        return made

    def keep(self, segment: Segment) -> None:
        name = uuid.uuid4().hex
        with self._turn:
            if self._folder:
                segment.save(self._folder / f"{name}.safetensors")
            else:
                self._in_memory[name] = segment

    def forget(self, keys: Collection[int]) -> None:
        gone = np.sort(np.fromiter(keys, np.int64))
        with self._turn:
            for name, contents in self._listing().items():
                if contents and (dead := _among(contents.keys, gone)).any():
                    if not dead.all() and (segment := self._load(name)):
                        self.keep(segment.select(~dead))
                    self._drop(name)

    def clear(self) -> None:
        with self._turn:
            for name in self._listing():
                self._drop(name)

    def _listing(self) -> dict[str, Contents | None]:
        """Only the keys stay in memory, since a search holds its own copy of the vectors."""
        with self._turn:
            if not self._folder:
                return {name: segment.contents for name, segment in self._in_memory.items()}
            self._contents = {
                path.stem: self._contents.get(path.stem) or Contents.load(path)
                for path in sorted(self._folder.glob("*.safetensors"))
            }
            return self._contents

    def _usable(self) -> dict[str, Contents]:
        """What the configured encoders made."""
        listed = self._listing().items()
        return {name: each for name, each in listed if each and each.encoder == self._encoder(each.english)}

    def _load(self, name: str) -> Segment | None:
        return Segment.load(self._folder / f"{name}.safetensors") if self._folder else self._in_memory.get(name)

    def _merge_small(self) -> None:
        with self._turn:
            small: dict[tuple[str, bool], list[str]] = {}
            for name, contents in self._listing().items():
                if contents is None:
                    self._drop(name)
                elif len(contents.keys) < _ENTRIES_PER_SEGMENT // 2:
                    small.setdefault((contents.encoder, contents.english), []).append(name)
            for names in small.values():
                if len(names) > _MAX_SMALL_SEGMENTS and (segments := list(filter(None, map(self._load, names)))):
                    self.keep(Segment.join(segments))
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

    def _drop(self, name: str) -> None:
        if self._folder:
            (self._folder / f"{name}.safetensors").unlink(missing_ok=True)
        self._in_memory.pop(name, None)


def _among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """np.isin would sort the second array again for every segment."""
    found: np.ndarray = np.searchsorted(ordered, keys, "right") > np.searchsorted(ordered, keys)
    return found
