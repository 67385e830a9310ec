import pytest
from hypothesis import given
from hypothesis import strategies as st

from factsieve.methods.screen.fitting import fit_screen
from factsieve.types import Item
from tests.corpus import make_items


@pytest.fixture(scope="module")
def screen():
    return fit_screen(make_items(300))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_learns_spaced_and_unspaced_scripts(language):
    unseen = make_items(100, seed=1, language=language)
    scores = fit_screen(make_items(200, language=language)).score(unseen).log_odds
    assert (scores > 0).tolist() == [item.label == "fake" for item in unseen]


def test_it_reads_only_the_content(screen):
    plain = Item(text="Officials reported a miracle cure.")
    dressed = plain.model_copy(update={"id": "fake", "url": "hoax", "publisher": "hoax", "author": "SHOCKING"})
    first, second = screen.score([plain, dressed]).log_odds
    assert first == second


def test_offsets_count_code_points_of_title_and_text(screen):
    item = Item(title="😀😀 İİ", text="near the old bridge a miracle cure near the old farm")
    pushes = [span for span in screen.score([item]).highlights[0] if span.weight > 0]
    assert "miracle" in item.content[pushes[0].start : pushes[0].end].split()


def test_removing_the_highlights_moves_the_score_their_way(screen):
    items = make_items(40, seed=2)
    scored = screen.score(items)
    for item, score, (top, *_) in zip(items, scored.log_odds, scored.highlights, strict=True):
        shortened = Item(text=item.text[: top.start] + item.text[top.end :])
        assert (score - screen.score([shortened]).log_odds[0]) * top.weight > 0


@given(st.lists(st.text(st.characters()) | st.sampled_from([item.text for item in make_items(6)]), max_size=6))
def test_any_text_gets_sound_spans_whatever_its_batch(screen, texts):
    together = screen.score([Item(text=text) for text in texts])
    for text, score, highlights in zip(texts, together.log_odds, together.highlights, strict=True):
        alone = screen.score([Item(text=text)])
        assert (alone.log_odds[0], alone.highlights[0]) == (score, highlights)
        spans = sorted((span.start, span.end) for span in highlights)
        assert all(0 <= start < end <= len(text) for start, end in spans)
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(edges)
