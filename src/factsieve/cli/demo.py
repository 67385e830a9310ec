"""`factsieve demo`"""

import logging

from factsieve.cli import options

logger = logging.getLogger(__name__)


def demo(assignments: options.Set = None) -> None:
    """Check some bundled examples against a throwaway library."""
    from factsieve.checker import Checker
    from factsieve.cli.batch import print_verdicts
    from factsieve.cli.verdict_formats import verdict_format
    from factsieve.demo import demo_items, demo_library

    settings = options.load_settings(assignments, use_home=False)
    print("The items, fact-checks and documents below are model-written, about an invented town.\n", flush=True)
    # Notes on the rows of our own example files would only puzzle.
    notes = logging.getLogger("factsieve.reading")
    notes.setLevel(logging.WARNING)
    try:
        checker = Checker(library=demo_library(settings), settings=settings)
    finally:
        notes.setLevel(logging.NOTSET)
    print_verdicts(checker, demo_items(), verdict_format("text", None))
    logger.info(
        "Now with your own material:\n"
        "  factsieve library add factchecks.csv --as cases\n"
        '  factsieve check "A claim to check"'
    )
