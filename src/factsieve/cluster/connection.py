"""Joining a Ray cluster, or starting one that stays on this machine."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from factsieve.errors import FactsieveError, InputError
from factsieve.settings import Settings

logger = logging.getLogger(__name__)

LOCAL = "local"
_OBJECT_STORE_BYTES = 2**30


def prepare(address: str) -> None:
    """Ray reads these variables when it is imported."""
    if not find_spec("ray"):
        raise InputError('--ray needs the extra "cluster": pip install ".[cluster]"')
    if address.startswith("ray://"):
        raise InputError("Run this on a node of the cluster, with --ray auto or --ray HOST:PORT. ray:// will not do.")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_SERVE_LOG_TO_STDERR", "0")  # its access log holds what people search for
    if address == LOCAL:
        # Despite its name, this is what keeps Ray's ports, which run any code they are sent, on loopback.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


@contextmanager
def connected(address: str) -> Iterator[None]:
    prepare(address)
    import ray
    from ray._private.node import Node

    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address == LOCAL:
            logger.info("Starting Ray on this machine.")
            # Even with the dashboard and usage reports off, this server would probe the clouds' metadata addresses.
            with patch.object(Node, "start_api_server"):
                ray.init(LOCAL, include_dashboard=False, object_store_memory=_OBJECT_STORE_BYTES, **quiet)
        else:
            ray.init(address, **quiet)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise FactsieveError(f"Cannot use Ray at {address}: {first_line(error)}") from None
    try:
        yield
    finally:
        ray.shutdown()


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def resources_of(settings: Settings) -> dict[str, float]:
    return {"num_cpus": settings.replica_cpus, "num_gpus": settings.replica_gpus}


def room_for_replicas(settings: Settings) -> int:
    """How many the cluster could hold as it is now."""
    import ray

    there, wanted = ray.cluster_resources(), {"CPU": settings.replica_cpus, "GPU": settings.replica_gpus}
    return int(min(there.get(name, 0) // amount for name, amount in wanted.items() if amount))


def require_room(address: str, settings: Settings, replicas: int) -> None:
    """Another cluster may grow, but on this machine Ray would wait for ever."""
    if address == LOCAL and room_for_replicas(settings) < max(replicas, 1):
        raise InputError(
            f"This machine has room for {room_for_replicas(settings)} replicas, "
            f"at replica_cpus={settings.replica_cpus} and replica_gpus={settings.replica_gpus:g}."
        )


def require_shared_database(settings: Settings) -> None:
    if not settings.database_url:
        raise InputError("Machines share their state in PostgreSQL. Set FACTSIEVE_DATABASE_URL.")


def keep_to_own_cores(settings: Settings) -> None:
    """Ray only counts cores. Each replica would otherwise start a thread for every core of its machine."""
    os.environ.update(dict.fromkeys(("LOKY_MAX_CPU_COUNT", "RAYON_NUM_THREADS"), str(settings.replica_cpus)))


def keep_replica_on_loopback() -> None:
    """Serve opens a port of its own in each replica, on every interface, and has no setting for it."""
    from ray._common.tls_utils import add_port_to_grpc_server

    def on_loopback(server: Any, _: str) -> Any:
        return add_port_to_grpc_server(server, "127.0.0.1:0")

    patch("ray.serve._private.replica.add_port_to_grpc_server", on_loopback).start()
