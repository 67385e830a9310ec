"""`factsieve serve` in a process of its own, for the benchmarks that go through HTTP."""

import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2 as httpx


@contextmanager
def server(*flags: str | Path, port: int = 0) -> Iterator[httpx.Client]:
    """Yields a client, which also carries the `process`."""
    command = [sys.executable, "-m", "factsieve", "serve", *flags, "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[1] for line in process.stderr if (found := re.search(r"Serving (\S+),", line)))
            threading.Thread(target=sys.stderr.writelines, args=(process.stderr,), daemon=True).start()
            with httpx.Client(base_url=address, timeout=3600, trust_env=False) as client:
                client.process = process
                client.get("/healthz")
                yield client
        finally:
            process.terminate()


def batch_through(client: httpx.Client, table: Path, **fields: str) -> bytes:
    started = client.post("/api/v1/batches", files={"file": (table.name, table.read_bytes())}, data=fields)
    address = f"/api/v1/batches/{started.raise_for_status().json()['id']}"
    while (job := client.get(address).json())["status"] != "done":
        assert not job["error"], job["error"]
        time.sleep(0.1)
    return client.get(f"{address}/results").content
