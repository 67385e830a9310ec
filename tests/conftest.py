import os

import pytest
from hypothesis import settings

pytest_plugins = ["tests.commands"]

if "PYTEST_XDIST_WORKER" in os.environ:  # threads that wait for a busy core would spin on it
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 2) // 2)))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets its own home folder and none of the developer's settings."""
    for name in [name for name in os.environ if name.startswith("FACTSIEVE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FACTSIEVE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    from tests.services import Postgres

    server = Postgres()
    server.start()
    yield server
    server.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request, home, monkeypatch):
    """Runs a test once with the home on each."""
    if request.param == "postgresql":
        monkeypatch.setenv("FACTSIEVE_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    return request.param
