import json
import shutil
from dataclasses import replace

import pytest

from factsieve.errors import InputError
from factsieve.model import Model
from factsieve.training import train
from tests.corpus import make_items, write_items

ITEMS = make_items(60)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    parent = tmp_path_factory.mktemp("trained")
    train(write_items(parent / "posts.jsonl", ITEMS), parent / "model")
    return parent / "model"


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "model")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_holds_no_texts_paths_or_pickles(trained):
    assert {path.suffix for path in trained.iterdir()} == {".json", ".safetensors", ".md"}
    everything = b"".join(contents(trained).values())
    assert str(trained.parent).encode() not in everything
    assert b"whistleblower" not in everything
    assert "30 fake and 30 real items from posts.jsonl" in (trained / "README.md").read_text()


@pytest.mark.parametrize("name", ["model.json", "screen.safetensors", "guard.safetensors"])
@pytest.mark.parametrize("damage", [b"", b"[]", b'{"format": "factsieve-model", "files": {}}', None])
def test_damage_is_one_line(folder, name, damage):
    if damage is None:
        (folder / name).unlink()
    else:
        (folder / name).write_bytes(damage)
    with pytest.raises(InputError, match=r"^.*(damaged|not a model).*\Z"):
        Model.load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text(json.dumps({"format": "factsieve-model", "format_version": 99}))
    with pytest.raises(InputError, match="newer format"):
        Model.load(folder)


def test_a_model_is_replaced_only_with_force(folder):
    before = Model.load(folder).id
    with pytest.raises(InputError, match="--force"):
        train(ITEMS, folder)
    assert train(ITEMS, folder, force=True, seed=1).id == Model.load(folder).id != before
    assert list(folder.parent.iterdir()) == [folder]


def test_force_never_destroys_the_users_files(folder, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    (other / "model.json").write_text('{"layers": 3}')
    (folder / "notes.txt").write_text("mine")
    source = write_items(folder / "posts.jsonl", ITEMS)
    before = contents(tmp_path)
    for data, out, message in [
        ("unread.csv", other, "not a model"),
        ("unread.csv", other / "model.json", "not a model"),
        ("unread.csv", other / "model.json" / "below", "is a file"),
        ("unread.csv", folder, "notes.txt"),
        (source, folder, "holds the input"),
    ]:
        with pytest.raises(InputError, match=message):
            train(data, out, force=True)
    assert contents(tmp_path) == before


def test_an_interrupted_save_leaves_the_old_model_whole(folder):
    class Interrupted:
        def save(self, folder):
            raise KeyboardInterrupt

    before = contents(folder.parent)
    with pytest.raises(KeyboardInterrupt):
        replace(Model.load(folder), guard=Interrupted()).save(folder, force=True)
    assert contents(folder.parent) == before
