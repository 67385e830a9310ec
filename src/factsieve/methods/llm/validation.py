"""Finding out on held-out items how much an LLM's second opinion is worth."""

from collections.abc import Sequence

import numpy as np

from factsieve.evaluation.calibration import HeldOut
from factsieve.evaluation.trials import blinded, random_rows
from factsieve.methods.blend import Trust, fit_blend
from factsieve.methods.llm.second_opinion import consult
from factsieve.methods.resources import Resources
from factsieve.methods.rounds import in_steps
from factsieve.types import Item

_FEWEST = 20


def validate(unsure: Sequence[Item], wording: HeldOut, resources: Resources) -> tuple[Trust, HeldOut | None]:
    """Half of the items that wording is unsure of set the LLM's weight; the other half calibrate the sum."""
    assert resources.llm
    settings, llm = resources.settings, resources.llm
    rows = random_rows(len(unsure), settings.llm_sample, settings.seed)
    rows = np.random.default_rng(settings.seed).permutation(rows)

    def ask(some: np.ndarray) -> tuple[HeldOut, np.ndarray]:
        items = [blinded(unsure[row]) for row in some]
        opinions = in_steps("Validating the LLM", items, lambda each: consult(each, resources), lambda each: each.error)
        # A verified quote decides by itself, so such items never reach the sum.
        kept = [at for at, opinion in enumerate(opinions) if not (opinion.error or opinion.backs)]
        return wording.subset(some[kept]), np.array([opinions[at].log_odds for at in kept])

    trust = Trust(llm=llm.name, with_evidence=resources.has_evidence, strategy=resources.strategy or "")
    if len(rows) < _FEWEST:
        return trust, None
    llm.announce(len(rows))
    tuning, opinions = ask(rows[::2])
    if (blend := fit_blend(tuning.scores, opinions, tuning.is_fake)) is None:
        return trust, None
    rest, opinions = ask(rows[1::2])
    scores = HeldOut(blend.of(rest.scores, opinions), rest.is_fake, rest.answerable, wording.fake_rate)
    return trust.model_copy(update={"blend": blend}), scores
