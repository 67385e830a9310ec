"""The part of a passage that bears on a claim, and what that part stands behind."""

from dataclasses import dataclass

from factsieve.library.entry import Passage
from factsieve.library.index import titled
from factsieve.methods.facts.same_event import unconfirmed_figures
from factsieve.methods.facts.terms import Terms, read_terms
from factsieve.text import cues
from factsieve.text.claims import dismisses
from factsieve.text.sentences import Span, split_sentences
from factsieve.text.words import plain

_SMALLEST_GAIN = 0.1


@dataclass(frozen=True)
class Excerpt:
    quote: str
    """Verbatim in the entry's text."""
    title: str
    sentences: list[str]
    following: list[str]
    """The next sentence of the passage, if it has one."""
    language: str
    opens: bool
    """Whether it is the first thing that the entry says."""

    @property
    def question(self) -> str | None:
        """The title, if that is one question and the excerpt begins its answer."""
        asks = cues.is_question(self.title, self.language) and len(split_sentences(self.title)) == 1
        return self.title if asks and self.opens else None

    @property
    def says_no(self) -> bool:
        return cues.has("no", self.sentences[0], self.language)

    @property
    def answers_title(self) -> bool:
        """An FAQ or a fact-check puts a question in its title and the answer below."""
        answer = self.says_no or cues.has("yes", self.sentences[0], self.language)
        return answer or cues.is_question(self.title, self.language)

    @property
    def debunks(self) -> bool:
        text = " ".join(self.sentences)
        return cues.has("debunk", text, self.language) or cues.has("no", text, self.language)

    def premise(self, sentences: list[str]) -> str:
        return titled(self.title, " ".join(sentences))


def excerpt(passage: Passage, claim: Terms) -> Excerpt:
    """The sentence closest to the claim, widened by those that add to it or that call it false."""
    language, text = claim.language, passage.text
    spans = split_sentences(text)
    sentences = [plain(span.of(text)) for span in spans]

    def held(chosen: list[int]) -> float:
        source = read_terms(" ".join(sentences[at] for at in chosen), language)
        figures = sum(any(own.sort == other.sort for other in source.quantities) for own in claim.quantities)
        confirmed = len(claim.quantities) - len(unconfirmed_figures(claim, source))
        return claim.share_in(source) + claim.share_in(source, names=False) / 2 + _SMALLEST_GAIN * (figures + confirmed)

    chosen = [max(range(len(spans)), key=lambda at: held([at]))]
    while rest := [at for at in range(len(spans)) if at not in chosen]:
        best = max(rest, key=lambda at: held([*chosen, at]))
        if held([*chosen, best]) - held(chosen) < _SMALLEST_GAIN:
            break
        chosen.append(best)
    for at, sentence in enumerate(sentences):
        if dismisses(sentence, language) or (at == 0 and cues.has("yes", sentence, language)):
            chosen.append(at)
    first, last = min(chosen), max(chosen)
    quote = Span(spans[first].start, spans[last].end).of(text)
    title, opens = plain(passage.entry.title or ""), not (first or passage.entry.text[: passage.span.start].strip())
    return Excerpt(quote, title, sentences[first : last + 1], sentences[last + 1 : last + 2], language, opens)
