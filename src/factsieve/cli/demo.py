"""`factsieve demo`"""

import logging
import os
import tempfile
from typing import TYPE_CHECKING, Annotated

import typer

from factsieve.cli import options

if TYPE_CHECKING:
    from factsieve.settings import Settings

logger = logging.getLogger(__name__)


def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Open the newsroom app with the examples in it.")] = False,
    port: options.Port = 8000,
    assignments: options.Set = None,
) -> None:
    """Check some bundled examples against a throwaway library."""
    from factsieve.checker import Checker
    from factsieve.cli.batch import in_process, print_verdicts
    from factsieve.cli.verdict_formats import verdict_format
    from factsieve.demo import demo_items, with_examples
    from factsieve.library import Library

    settings = options.load_settings(assignments, use_home=False)
    print("The items, fact-checks and documents below are model-written, about an invented town.\n", flush=True)
    if serve:
        _serve(settings.model_copy(update={"database_url": None}), port)
        return
    checker = Checker(library=with_examples(Library.temporary(settings=settings)), settings=settings)
    print_verdicts(in_process(checker, verdict_format("text", None)), demo_items(), b"")
    logger.info(
        "Now with your own material:\n"
        "  factsieve library add factchecks.csv --as cases\n"
        '  factsieve check "A claim to check"'
    )


def _serve(settings: Settings, port: int) -> None:
    from factsieve.demo import demo_items, with_examples
    from factsieve.newsroom.history import Request
    from factsieve.newsroom.menu import Recipe
    from factsieve.newsroom.records import SOLE_USER
    from factsieve.newsroom.service import Newsroom
    from factsieve.web import server

    with tempfile.TemporaryDirectory(prefix="factsieve-demo-", ignore_cleanup_errors=True) as home:
        os.environ["FACTSIEVE_HOME"] = home
        newsroom = Newsroom.local(Recipe(settings))
        with_examples(newsroom.library)
        items = [item.model_copy(update={"id": None}) for item in reversed(demo_items())]
        newsroom.check_now([Request(item, newsroom.menu.choose(), SOLE_USER.name) for item in items])
        logger.info("Whatever you do here is deleted when you stop. To keep it, use: factsieve serve")
        server.serve(newsroom, "127.0.0.1", port, open_browser=True)
