import datetime as dt
import sqlite3

import pytest
import sqlalchemy as sa
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from factsieve import InputError, Item, Library, Settings
from factsieve.library import Entry
from factsieve.storage.tables import metadata
from tests.services import app, check, finished, history, until, upload

CASES = [
    Item(
        id="flu",
        text="Gargling with vinegar kills the flu virus.",
        label="fake",
        date=dt.date(2024, 1, 2),
        private=True,
    ),
    Item(id="tram", text="The Dunmore tram will be free for pensioners.", label="real", rating="Correct"),
]


def test_the_migrations_build_the_current_tables(either_database):
    with Library().database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_of_version_0001_opens_whole(home, run, tmp_path):
    home.mkdir()
    entries, migrations = [Entry.from_item(each, "case") for each in CASES], config.Config()
    migrations.set_main_option("script_location", "factsieve.storage:migrations")
    with sa.create_engine(f"sqlite:///{home}/factsieve.db").begin() as connection:
        migrations.attributes["connection"] = connection
        command.upgrade(migrations, "0001")
        old = sa.Table("entries", sa.MetaData(), autoload_with=connection)
        connection.execute(
            old.insert(), [{"key": each.key, **each.model_dump(include=set(old.c.keys()))} for each in entries]
        )
        connection.execute(sa.text("UPDATE library SET revision = 3"))
    before = (home / "factsieve.db").read_bytes()
    assert (run("database", "backup", tmp_path / "copy.db").code, (home / "factsieve.db").read_bytes()) == (0, before)
    library = Library()
    assert (list(library.entries()), library.revision) == (entries, 3)
    assert library.search("flu remedy")[0].id == "flu"


def test_a_newer_database_is_refused(home):
    Library()
    with sqlite3.connect(home / "factsieve.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer factsieve"):
        Library()


@pytest.mark.parametrize("address", ["mysql://a:secret-word@b/c", "secret-word"])
def test_a_wrong_address_is_refused_without_repeating_it(address):
    with pytest.raises(InputError, match=r"^The database's address must look like [^ ]+$"):
        Library(settings=Settings(database_url=address))


def everything(client, batch):
    paths = (
        "/api/v1/checks",
        "/api/v1/library",
        "/api/v1/library/search?q=free+flu+remedy",
        "/api/v1/reviews",
        f"{batch}/results",
    )
    return [client.get(path).raise_for_status().json() for path in paths]


def test_a_home_moves_to_postgresql_and_a_backup_restores_it(postgres, run, monkeypatch, tmp_path):
    Library().add(CASES, "case")
    with app() as client:
        checked = check(client, "The ferry is free on Sundays.")
        client.post(
            "/api/v1/reviews", json={"check_id": checked["check_id"], "claim": checked["text"], "rating": "True"}
        )
        finished(client, batch := upload(client, f"text\n{CASES[0].text}\n"))
        before = everything(client, batch)

    monkeypatch.setenv("FACTSIEVE_DATABASE_URL", postgres.new_database())
    moved, again = run("database", "move"), run("database", "move")
    assert (moved.code, again.code, "not empty" in again.err, "secret-word" in moved.err) == (0, 2, True, False)
    assert run("database", "backup", tmp_path / "backup.db").code == 0
    for number, address in enumerate([postgres.new_database(), ""]):
        monkeypatch.setenv("FACTSIEVE_DATABASE_URL", address)
        monkeypatch.setenv("FACTSIEVE_HOME", str(tmp_path / f"elsewhere-{number}"))
        assert run("database", "restore", tmp_path / "backup.db").code == 0
        with app() as client:
            assert everything(client, batch) == before
            assert check(client, "The bridge is new.")["check_id"] == history(client)[0]["check_id"]


def test_another_file_is_not_taken_for_a_backup(run, tmp_path):
    sqlite3.connect(tmp_path / "other.db").execute("CREATE TABLE notes (text)")
    before = (tmp_path / "other.db").read_bytes()
    assert (run("database", "restore", tmp_path / "other.db").code, (tmp_path / "other.db").read_bytes()) == (2, before)


def test_with_the_database_down_requests_get_503_and_then_it_recovers(postgres, model, posts):
    header, rows = posts.read_bytes().split(b"\n", 1)
    with app(model, database_url=postgres.new_database()) as client:
        batch = upload(client, header + b"\n" + rows * 10)
        until(lambda: client.get(batch).json()["done"])
        postgres.stop()
        try:
            answers = [
                client.get("/healthz"),
                client.post("/api/v1/checks", json={"text": "A b c."}),
                client.get("/history"),
            ]
        finally:
            postgres.start()
        assert [each.status_code for each in answers] == [503] * 3
        assert all("The database cannot be reached" in each.text and "127.0.0.1" not in each.text for each in answers)
        assert check(client, "The bridge is new.")["check_id"] == history(client)[0]["check_id"]
        assert sum(finished(client, batch)["outcomes"].values()) == 6000
