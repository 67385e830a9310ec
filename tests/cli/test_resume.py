import csv
import shutil
from contextlib import contextmanager
from itertools import islice

import pytest

from factsieve.checker import Checker


@contextmanager
def ctrl_c_after(rows):
    stream = Checker.stream

    def interrupted(checker, items):
        yield from islice(stream(checker, items), rows)
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Checker, "stream", interrupted)
        yield


@pytest.fixture
def stopped(run, model, posts, tmp_path):
    """The command of a batch that was interrupted after 100 rows."""
    file = shutil.copy(posts, tmp_path / "in.csv")
    command = ("check", "--file", file, "--model", model, "--out", tmp_path / "out.csv")
    with ctrl_c_after(100):
        result = run(*command)
    assert result.code == 130 and "--resume" in result.err
    assert not (tmp_path / "out.csv").exists()
    return command


def test_resuming_gives_every_row_once(run, stopped, tmp_path):
    with ctrl_c_after(50):
        run(*stopped, "--resume")
    with (tmp_path / "out.csv.partial").open("ab") as partial:
        partial.write(b'p150,fake,"half a row, as a power cut leaves')
    result = run(*stopped, "--resume")
    assert "after 150 rows" in result.err and "Rows: 600" in result.err
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as out:
        assert [row["id"] for row in csv.DictReader(out)] == [f"p{number}" for number in range(600)]
    assert [path.name for path in tmp_path.glob("*out*")] == ["out.csv"]


def test_an_unfinished_run_is_discarded_only_on_request(run, stopped, tmp_path):
    assert run(*stopped).code == 2
    assert run(*stopped, "--force").code == 0
    assert len((tmp_path / "out.csv").read_bytes().splitlines()) == 601


def test_a_different_run_is_not_continued(run, stopped, tmp_path):
    assert "options changed" in run(*stopped, "--resume", "--fake-rate", "0.1").err
    with (tmp_path / "in.csv").open("a") as file:
        file.write("p600,One more,real\n")
    result = run(*stopped, "--resume")
    assert result.code == 2 and "input changed" in result.err


def test_a_shortened_partial_file_is_not_continued(run, stopped, tmp_path):
    (tmp_path / "out.csv.partial").write_text("id")
    result = run(*stopped, "--resume")
    assert result.code == 2 and "damaged" in result.err
