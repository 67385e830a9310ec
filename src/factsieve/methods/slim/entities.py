"""Named entities: runs of proper nouns by default, or whatever a token-classification model marks."""

from collections.abc import Iterable

from factsieve.runtime.network import shared_network
from factsieve.runtime.spec import Precision
from factsieve.text.sentences import Span, split_passages
from factsieve.text.tagging import parts_of_speech
from factsieve.text.words import Word


def proper_nouns(text: str, words: list[Word], language: str) -> list[Span]:
    tagged = zip(words, parts_of_speech(words, language), strict=True)
    return _runs(text, (Span(word.start, word.end) for word, part in tagged if part == "name"))


def marked_by_model(text: str, words: list[Word], model: str, precision: Precision) -> list[Span]:
    """A word belongs to an entity if the model marks its first token."""
    network = shared_network(model, "tagging", precision)
    passages = split_passages(text)
    encodings = network.encode([passage.of(text) for passage in passages])
    marked: set[int] = set()
    for passage, encoding, logits in zip(passages, encodings, network.run(encodings), strict=True):
        for (start, end), label in zip(encoding.offsets, logits.argmax(axis=1).tolist(), strict=True):
            if network.description.labels[label] != "O":
                marked.update(range(passage.start + start, passage.start + end))
    return _runs(text, (Span(word.start, word.end) for word in words if word.start in marked))


def _runs(text: str, spans: Iterable[Span]) -> list[Span]:
    runs: list[Span] = []
    for span in spans:
        if runs and text[runs[-1].end : span.start] in ("", " ", "-"):
            runs[-1] = Span(runs[-1].start, span.end)
        else:
            runs.append(span)
    return runs
