"""Real servers on loopback: PostgreSQL, and the app in a thread or in a process of its own."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2 as httpx
import pytest
import uvicorn

from factsieve import Settings
from factsieve.newsroom.menu import Recipe
from factsieve.newsroom.service import Newsroom
from factsieve.web.app import create_app
from factsieve.web.server import listen


def program(name, *folders):
    """Its path. Where it is missing the test is skipped, except in CI."""
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed.")
    return Path(found)


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return result


class Postgres:
    def __init__(self):
        self._programs = program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))).resolve().parent
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._folder = tempfile.mkdtemp(prefix="factsieve-postgres-")
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.run("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--no-sync", "--pgdata=.")

    def run(self, name, *arguments):
        command = [self._programs / name, *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k '' -F"
        self.run("pg_ctl", "start", "--pgdata=.", "--log=log", "--options", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--pgdata=.", "--mode=fast")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self.run("createdb", "--host=127.0.0.1", f"--port={self._port}", "--username=tester", name)
        return f"postgresql://tester:secret-word@127.0.0.1:{self._port}/{name}"


def client_of(address):
    return httpx.Client(base_url=address, timeout=300, trust_env=False)


@contextmanager
def app(*models, accounts=False, web=False, **settings):
    """Yields a client, which also carries the `newsroom`."""
    newsroom = Newsroom.local(Recipe(Settings.load(**settings), models, web))
    server = uvicorn.Server(uvicorn.Config(create_app(newsroom, accounts=accounts), log_config=None, ws="none"))
    with listen("127.0.0.1", 0) as listener, client_of(f"http://127.0.0.1:{listener.getsockname()[1]}") as client:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            until(lambda: server.started)
            client.newsroom = newsroom
            yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command(*arguments, environment=()):
    """Runs a command that serves. Yields a client, which also carries the `process`."""
    line = [sys.executable, "-m", "factsieve", *map(str, arguments), "--port", "0"]
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(line, stderr=log, start_new_session=True, env=os.environ | dict(environment))

        def address():
            said = Path(log.name).read_text(encoding="utf-8")
            assert process.poll() is None, said
            return re.search(r"Serving (http://\S+),", said)

        try:
            with client_of(until(address, 300)[1]) as client:
                client.process = process
                yield client
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(60)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def check(client, text, **more):
    response = client.post("/api/v1/checks", json={"text": text, **more})
    assert response.status_code == 200, response.text
    return response.json()


def history(client, **filters):
    response = client.get("/api/v1/checks", params=filters)
    assert response.status_code == 200, response.text
    return response.json()["results"]


def upload(client, content, name="posts.csv", **fields):
    response = client.post("/api/v1/batches", files={"file": (name, content)}, data=fields)
    assert response.status_code == 202, response.text
    return f"/api/v1/batches/{response.json()['id']}"


def finished(client, batch):
    return until(lambda: (job := client.get(batch).json())["status"] in ("done", "failed") and job)
