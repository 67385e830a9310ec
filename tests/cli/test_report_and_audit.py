import pytest

from tests.corpus import make_items, write_items


def test_a_report_goes_beside_the_usual_output(run, posts, model, tmp_path):
    command = ("evaluate", posts, "--model", model, "--limit", 50, "--format", "json", "--report", tmp_path / "report")
    result = run(*command)
    assert [report["n"] for report in result.objects] == [50]
    assert "index.html" in result.err and "<svg" in (tmp_path / "report/index.html").read_text(encoding="utf-8")
    again = run(*command)
    assert (again.code, again.out) == (2, "") and "--force" in again.err
    assert run(*command, "--force").code == 0


@pytest.mark.parametrize("place", ["file", "file/below", "taken", "model/report", "long" * 100], ids=lambda at: at[:12])
def test_a_bad_destination_is_refused_before_the_model_is_read(run, posts, tmp_path, place):
    (tmp_path / "file").touch()
    (tmp_path / "taken/index.html").mkdir(parents=True)
    result = run("evaluate", posts, "--model", tmp_path / "model", "--report", tmp_path / place, "--force")
    assert result.code == 2 and result.err.count("\n") == 1
    assert "write a report" in result.err or "another folder" in result.err


def test_audit_as_text_and_as_json(run, tmp_path):
    items = make_items(200)
    for item in items:
        item.publisher = "[bold]Rumour\x1b[2J Mill" if item.label == "fake" else "Gazette"
    files = write_items(tmp_path / "train.jsonl", items), write_items(tmp_path / "test.jsonl", items[:10])
    text = run("audit", *files)
    assert text.code == 0 and "\x1b" not in text.out
    for expected in ("repeat train.jsonl: 10 of 10", "From the publisher alone, 100.0%", "[bold]Rumour", "--split-by"):
        assert expected in text.out
    [found] = run("audit", *files, "--format", "json").objects
    assert found["files"][1] == {"name": "test.jsonl", "rows": 10, "fake": 5, "real": 5}
    assert set(found["findings"][0]) == {"kind", "summary", "figures", "examples", "advice"}


def test_audit_takes_the_column_flags(run, tmp_path):
    file = tmp_path / "coded.csv"
    file.write_text("words,code\nThe ferry runs on time,0\nThe ferry runs on time,1\n")
    assert run("audit", file).code == 2
    flags = ("--text-column", "words", "--label-column", "code", "--fake-label", "1")
    assert "id 2 is fake, id 1 is real" in run("audit", file, *flags).out
