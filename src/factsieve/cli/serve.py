"""`factsieve serve`"""

from pathlib import Path
from typing import Annotated

import typer

from factsieve.cli import options
from factsieve.errors import InputError


def serve(
    host: Annotated[
        str, typer.Option("--host", metavar="H", help="Any address but this machine's own needs accounts.")
    ] = "127.0.0.1",
    port: options.Port = 8000,
    models: Annotated[
        list[Path] | None, typer.Option("--model", metavar="DIR", help="A model; repeat the flag to offer several.")
    ] = None,
    method: options.Method = None,
    web: options.Web = False,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    max_error: options.MaxError = None,
    fake_rate: options.FakeRate = None,
    accounts: Annotated[
        bool, typer.Option("--accounts", help="Ask for accounts on this machine too, as behind a proxy.")
    ] = False,
    ray: options.Ray = None,
    min_replicas: Annotated[
        int | None, typer.Option("--min-replicas", metavar="N", min=0, help="With --ray; 1.")
    ] = None,
    max_replicas: Annotated[
        int | None, typer.Option("--max-replicas", metavar="M", min=1, help="With --ray; 4.")
    ] = None,
    assignments: options.Set = None,
) -> None:
    """Start the newsroom app and its API."""
    from factsieve.newsroom.menu import Recipe

    settings = options.load_settings(
        assignments,
        llm=llm,
        llm_url=llm_url,
        max_error=max_error,
        fake_rate=fake_rate,
        min_replicas=min_replicas,
        max_replicas=max_replicas,
    )
    recipe = Recipe(settings, models or [], web, method)
    if ray:
        from factsieve.cluster.serving import serve_on_ray

        serve_on_ray(recipe, ray, host, port, accounts=accounts)
        return
    if min_replicas is not None or max_replicas is not None:
        raise InputError("--min-replicas and --max-replicas need --ray.")
    from factsieve.newsroom.service import Newsroom
    from factsieve.web import server

    server.serve(Newsroom.local(recipe), host, port, accounts=accounts)
