import codecs
import csv
import io
import json

import pytest

from factsieve.types import Verdict

FAKE = "Shocking, the mayor in Eastgate is hiding a miracle cure."


def test_a_verdict_is_readable(run, model):
    result = run("check", FAKE, "--model", model)
    assert result.code == 0
    assert result.out.startswith("FAKE  rests on wording alone")
    assert FAKE in result.out and "Wording typical of fake" in result.out


def test_no_chance_is_shown_for_an_unfamiliar_item(run, model):
    out = run(
        "check",
        "Quarterly zinc futures fell 3.4% (see table 12) while 87 smelters idled. " * 30,
        "--model",
        model,
    ).out
    assert "unlike what the model was trained on" in out and "chance of fake" not in out


def test_a_text_can_be_piped_in(run, model, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("喝盐水可以治愈流感。\n".encode())))
    assert run("check", "-", "--model", model, "--format", "jsonl").objects[0]["text"] == "喝盐水可以治愈流感。"


def test_a_batch_gives_one_result_a_row(run, model, tmp_path):
    file = tmp_path / "items.jsonl"
    file.write_text(f'{{"id": "007", "text": "{FAKE}"}}\nbroken\n{{"text": "{FAKE}"}}\n')
    result = run("check", "--file", file, "--model", model, "--format", "jsonl")
    verdicts = [Verdict.model_validate(row) for row in result.objects]
    assert [(v.id, v.verdict, bool(v.error)) for v in verdicts] == [
        ("007", "fake", False),
        ("2", None, True),
        ("3", "fake", False),
    ]
    assert result.code == 0 and "Errors: 1" in result.err


def test_a_text_is_never_markup_or_an_escape_code(run, model):
    out = run("check", "[red]Look[/bold] :smile: \x1b[2J\x9b\u202e\nREAL  rests on", "--model", model).out
    assert "[red]Look[/bold] :smile:" in out
    assert not set(out) & set("\x1b\x9b\u202e") and "\nREAL" not in out


def test_csv_is_safe_in_a_spreadsheet(run, model, tmp_path):
    file, out = tmp_path / "items.json", tmp_path / "out.csv"
    texts = ["=1+1", " +1 café", "-2", "@SUM(A1)", "\t=3"]
    file.write_text(json.dumps([{"id": "=id", "text": text} for text in texts]))
    assert run("check", "--file", file, "--model", model, "--out", out).out == ""
    assert out.read_bytes().startswith(codecs.BOM_UTF8)
    rows = csv.DictReader(io.StringIO(out.read_text(encoding="utf-8-sig")))
    assert [(row["id"], row["text"]) for row in rows] == [("'=id", f"'{text}") for text in texts]


def test_only_force_replaces_a_file(run, model, tmp_path):
    out = tmp_path / "out.jsonl"
    out.write_text("mine")
    command = ("check", FAKE, "--model", model, "--out", out)
    assert (run(*command).code, out.read_text()) == (2, "mine")
    assert run(*command, "--force").code == 0
    assert json.loads(out.read_bytes())["verdict"] == "fake"


def test_nothing_replaces_an_input(run, model, posts):
    for out in (posts, posts.parent / ".." / posts.parent.name / posts.name, next(model.glob("*.json"))):
        before = out.read_bytes()
        result = run("check", "--file", posts, "--model", model, "--out", out, "--force")
        assert (result.code, out.read_bytes()) == (2, before)
        assert "is an input" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([FAKE], "library add"),
        ([" "], "no text"),
        ([FAKE, "--file", "a.csv"], "not both"),
        (["--file", "gone.csv"], "does not exist"),
        ([FAKE, "--resume"], "needs --file and --out"),
        ([FAKE, "--set", "seed"], "KEY=VALUE"),
        (["--set", "seed=1", "colour=red", FAKE], "Unknown setting 'colour'"),
        ([FAKE, "--fake-rate", "2"], "fake_rate"),
        ([FAKE, "--model", "gone"], "gone"),
    ],
)
def test_bad_usage_is_one_line(run, arguments, message):
    result = run("check", *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
