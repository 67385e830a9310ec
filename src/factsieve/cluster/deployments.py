"""The app as two Ray Serve deployments: fronts that answer and store, and model replicas that only check.

A replica stores nothing, so a call to one that dies is simply made again.
"""

import asyncio
import threading
import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from ray import serve
from ray.exceptions import ActorUnavailableError, RayActorError
from ray.serve.handle import DeploymentHandle

from factsieve.cluster.connection import (
    keep_replica_on_loopback,
    keep_to_own_cores,
    require_shared_database,
    resources_of,
)
from factsieve.errors import FactsieveError, InputError, UnavailableError
from factsieve.library import Library
from factsieve.newsroom.engine import Checked, LocalEngine
from factsieve.newsroom.menu import Choice, Menu, Recipe
from factsieve.newsroom.service import Newsroom
from factsieve.settings import Settings
from factsieve.types import Item
from factsieve.web.app import create_app

APPLICATION = "factsieve"
_CALLS_PER_REPLICA = 2
_ATTEMPTS = 5
_SECONDS_FOR_A_CALL = 900
_REQUESTS_PER_FRONT = 1000


class ReplicasUnavailableError(UnavailableError):
    what = "models"


class Models:
    def __init__(self, recipe: Recipe, one_machine: bool) -> None:
        if one_machine:
            keep_replica_on_loopback()
        keep_to_own_cores(recipe.settings)
        self._engine = LocalEngine(recipe, Library(settings=recipe.settings))
        self._engine.warm_up()

    async def check(self, choice: Choice, items: list[Item]) -> Checked | FactsieveError:
        """Our own errors are returned, since Ray would wrap their messages in tracebacks."""
        try:
            return await asyncio.to_thread(self._engine.check, choice, items)
        except FactsieveError as error:
            return error


class ReplicaEngine:
    def __init__(self, settings: Settings) -> None:
        # More calls than the replicas are meant to hold, or Serve would never see that they are too few.
        self.side_by_side = self.batch_steps = (_CALLS_PER_REPLICA + 1) * settings.max_replicas
        # A handle sets itself up on first use. Done twice at once, that hides its load from the autoscaler.
        self._sending = threading.Lock()

    def check(self, choice: Choice, items: list[Item]) -> Checked:
        for attempt in range(_ATTEMPTS):
            try:
                with self._sending:
                    call = self._models.check.remote(choice, items)
                answer = call.result(timeout_s=_SECONDS_FOR_A_CALL)
            except RayActorError, ActorUnavailableError:
                time.sleep(0.2 * attempt)
                continue
            except TimeoutError:
                break
            if isinstance(answer, FactsieveError):
                raise answer
            assert isinstance(answer, Checked)
            return answer
        raise ReplicasUnavailableError("No model replica answers.")

    def warm_up(self) -> None:
        """Each replica does so before it takes a call."""

    @cached_property
    def _models(self) -> DeploymentHandle[Any]:
        return serve.get_deployment_handle(Models.__name__, serve.get_replica_context().app_name)


def bind(recipe: Recipe, menu: Menu, *, accounts: bool, one_machine: bool) -> serve.Application:
    settings = recipe.settings
    if settings.min_replicas > settings.max_replicas:
        raise InputError(f"min_replicas is {settings.min_replicas}, but max_replicas only {settings.max_replicas}.")
    if not one_machine:  # deleting a check could not reach the caches on other machines
        recipe = replace(recipe, settings=settings.model_copy(update={"llm_cache": False, "web_cache_hours": 0}))
    scaling = {
        "min_replicas": settings.min_replicas,
        "max_replicas": settings.max_replicas,
        "target_ongoing_requests": _CALLS_PER_REPLICA,
        "metrics_interval_s": 2,
        "look_back_period_s": 6,
        "upscale_delay_s": 5,
        "downscale_delay_s": settings.scale_down_seconds,
    }
    models = serve.deployment(
        Models,
        autoscaling_config=scaling,
        max_ongoing_requests=2 * _CALLS_PER_REPLICA,
        ray_actor_options=resources_of(settings),
    )

    def front_app() -> FastAPI:
        if one_machine:
            keep_replica_on_loopback()
        newsroom = Newsroom(Library(settings=settings), ReplicaEngine(settings), menu, settings)
        return create_app(newsroom, accounts=accounts)

    front = serve.deployment(
        serve.ingress(front_app)(),
        name="Front",
        num_replicas=settings.fronts,
        max_ongoing_requests=_REQUESTS_PER_FRONT,
        ray_actor_options={"num_cpus": 0},
    )
    application: serve.Application = front.bind(models.bind(recipe, one_machine))
    return application


def application(arguments: dict[str, Any]) -> serve.Application:
    """For a Serve config file, as KubeRay's. It takes `models`, `method`, `web` and any setting."""
    given = dict(arguments)
    folders, web = [Path(each) for each in given.pop("models", [])], bool(given.pop("web", False))
    method = given.pop("method", None)
    recipe = Recipe(Settings.load(**given), folders, web, method)
    require_shared_database(recipe.settings)
    return bind(recipe, Menu.of(recipe, recipe.load_models()), accounts=True, one_machine=False)
