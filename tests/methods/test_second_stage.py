"""`auto`'s encoder, frozen or fine-tuned, on model-written items."""

import numpy as np
import pytest
import transformers
from hypothesis import given
from hypothesis import strategies as st

from factsieve import Checker, Item, Settings, evaluate, train
from factsieve.methods.handover import fit_handover, unsure
from factsieve.methods.slim.head import Head
from factsieve.runtime.pretrained import Pretrained
from tests.corpus import make_items

SMALL = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "encoder_layers": 1}


def signed_items(count, seed):
    """A third of the items say nothing, and only their author, whom the screen never reads, tells them apart."""
    made = make_items(count, seed=seed)
    for number, item in enumerate(made):
        item.author = "night desk" if item.label == "fake" else "county office"
        if number % 6 < 2:
            item.text = f"Record {seed * 7919 + number // 2 * 104729 % 99991} was filed under {number * 7 % 11}."
    return made


def handed_over(results):
    return [result for result in results if result.route[0].stage == "screen+slim"]


@pytest.mark.parametrize("chosen", [{}, {"epochs": 2, "precision": "full"}], ids=["frozen", "fine-tuned"])
def test_auto_hands_unsure_items_to_an_encoder_that_sees_what_the_screen_cannot(tmp_path, chosen):
    settings = Settings(view="author", **SMALL, **chosen)
    model = train(signed_items(1500, 1), tmp_path / "model", settings=settings)
    checker, fresh = Checker(model, settings=settings), signed_items(120, 2)
    handed = handed_over(checker.check_many(fresh))
    assert (model.card.scorer, (tmp_path / "model/head.safetensors").exists()) == ("screen+slim", not chosen)
    assert 10 < len(handed) < 60
    assert all(result.leaning == ("fake" if int(result.id[2:]) % 2 else "real") for result in handed)
    assert not handed_over(checker.check_many([item.model_copy(update={"author": None}) for item in fresh]))


def test_the_expert_reads_with_a_frozen_encoder_too(tmp_path):
    train(
        signed_items(900, 1),
        tmp_path / "model",
        method="rgpa",
        view="author",
        pattern_sample=0,
        routed_sample=20,
        **SMALL,
    )
    assert evaluate(signed_items(120, 2), model=tmp_path / "model", case_threshold=1).accuracy == 1


def test_a_file_of_titles_too_large_to_read_whole_trains(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("factsieve.methods.slim.frozen._MOST_ROWS", 300)
    monkeypatch.setattr("factsieve.evaluation.splitting._ENOUGH_HELD_OUT", 100)
    caplog.set_level("INFO", "factsieve")
    titles = [Item(title=item.text, text="", label=item.label) for item in make_items(6000, noise=0.3)]
    assert train(titles, tmp_path / "model", **SMALL).card.scorer == "screen"
    assert "encoder did not help" in caplog.text


def test_an_encoder_that_lists_its_layers_can_be_cut(tmp_path):
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 4}
    transformers.ModernBertModel(transformers.ModernBertConfig(**sizes)).save_pretrained(tmp_path / "whole")
    transformers.AutoTokenizer.from_pretrained(SMALL["encoder"]).save_pretrained(tmp_path / "whole")
    module = Pretrained(str(tmp_path / "whole"), "states")
    module.keep_layers(2)
    module.save(tmp_path / "cut")
    assert Pretrained(str(tmp_path / "cut"), "states").depth == 2


def test_a_frozen_encoder_that_sees_only_noise_is_left_out(tmp_path):
    items, random = signed_items(900, 1), np.random.default_rng(0)
    for item in items:
        item.author = f"desk {random.integers(10**6)}" if random.random() < 0.9 else None
    assert train(items, tmp_path / "model", view="author", **SMALL).card.scorer == "screen"
    assert [path.name for path in tmp_path.iterdir() if path.name != "home"] == ["model"]


def test_the_encoder_is_taken_on_only_if_it_helps_and_reads_no_more_than_it_must():
    random = np.random.default_rng(0)
    is_fake = random.random(3000) < 0.5
    signs = np.where(is_fake, 1, -1)

    def share_read(screen, encoder):
        handover = fit_handover(screen, np.where(unsure(screen), encoder, np.nan), is_fake)
        return handover and round(np.mean(np.abs(screen) < handover.unsure_below), 2)

    weak, strong, noise = (strength * signs + random.normal(size=3000) for strength in (0.7, 2.2, 0))
    assert share_read(weak, 3 * signs + noise) == 0.25
    assert share_read(strong, 3 * signs + noise) == 0.1
    assert share_read(weak, noise) is None


def test_a_head_learns_what_no_line_separates():
    means = np.random.default_rng(0).normal(size=(600, 4)).astype(np.float32)
    is_fake = means[:, 0] * means[:, 1] > 0
    head = Head.fit(means[:400], is_fake[:400])
    assert np.mean([head.shares(mean[None])[0] > 0 for mean in means[400:]] == is_fake[400:]) > 0.9


@given(st.integers(1, 40), st.integers(0, 99))
def test_the_shares_of_the_tokens_add_up_to_the_score_that_training_saw(tokens, seed):
    random = np.random.default_rng(seed)
    head = Head.fit(random.normal(size=(30, 8)).astype(np.float32), random.random(30) < 0.5)
    states = random.normal(size=(tokens, 8)).astype(np.float32)
    assert head.shares(states).sum() == pytest.approx(head.shares(states.mean(axis=0)[None])[0], abs=1e-3)
