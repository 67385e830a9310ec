import numpy as np
from scipy.special import expit

from factsieve import Settings
from factsieve.runtime.encoders import embed, entailment, relevance

SETTINGS = Settings()
PAIRS = [
    ("The ferry service will keep running, the council decided.", "The ferry service is ending."),
    ("A goods train derailed on Monday night. Nobody was hurt.", "A train came off the rails."),
    ("The museum has a new roof.", "Bananas are rich in potassium. [SEP] Yes."),
]


def test_vectors_agree_with_full_precision():
    texts = [text for pair in PAIRS for text in pair]
    ours, theirs = (embed(SETTINGS.search_encoder, texts, precision) for precision in ("int8", "full"))
    assert (ours * theirs).sum(axis=1).min() > 0.99


def test_reranker_scores_agree_with_full_precision():
    ours, theirs = (relevance(SETTINGS.reranker, PAIRS, precision) for precision in ("int8", "full"))
    assert np.abs(ours - theirs).max() < 0.5


def test_stance_agrees_with_full_precision():
    ours, theirs = (entailment(SETTINGS.stance_model, PAIRS, precision) for precision in ("int8", "full"))
    assert np.abs(ours - theirs).max() < 1  # log-odds, the scale of the router's bars
    assert expit(ours[0, 1]) > 0.9
    assert expit(ours[1, 0]) > 0.9
