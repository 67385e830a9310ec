"""The paper's measure of how much information a view holds."""

import math
from collections import Counter

from factsieve.text.words import split_words


def shannon_score(view: str, body: str) -> float:
    """The sum of -log2 p(word) over the view's distinct words, with p taken from the body.

    A word that is not in the body counts as seen once.
    """
    counts = Counter(word.text.lower() for word in split_words(body))
    total = max(counts.total(), 1)
    return sum(math.log2(total / (counts[word] or 1)) for word in {w.text.lower() for w in split_words(view)})
