"""These load the real search and entailment models, so they are few. The texts are model-written."""

import pytest

CLAIM = "Gargling with vinegar kills the flu virus."


@pytest.fixture
def sources(tmp_path):
    cases, more_cases, report = tmp_path / "cases.csv", tmp_path / "more.csv", tmp_path / "report.txt"
    cases.write_text(f"id,claim,rating,date\n007,{CLAIM},False,2024-03-01\n")
    more_cases.write_text("claim,rating\nThe Marlow Bay ferry is free for pensioners.,Half true\n")
    report.write_text("The Marlow Bay harbour bridge reopened on 4 May.")
    return cases, more_cases, report


def test_a_library_from_first_entry_to_restored_export(run, sources, tmp_path, monkeypatch):
    *cases, report = sources
    assert run("library", "search", CLAIM).code == 2
    assert "Added 2" in run("library", "add", *cases, "--as", "cases").out
    assert "Added 1" in run("library", "add", report, "--as", "evidence").out
    assert "rated Half true" in run("library", "list", "--as", "cases").out

    queries = tmp_path / "queries.csv"
    queries.write_text("id,text\nq1,\nq2,Does vinegar cure flu?\n")
    bad, good = run("library", "search", "--file", queries, "--top", 1, "--format", "jsonl").objects
    assert (bad["id"], bad["matches"], good["id"]) == ("q1", [], "q2")
    assert [match["id"] for match in good["matches"]] == ["007"]

    export = tmp_path / "export.jsonl"
    run("library", "export", "--out", export)
    monkeypatch.setenv("FACTSIEVE_HOME", str(tmp_path / "another home"))
    for kind in ("cases", "evidence"):
        run("library", "add", export, "--as", kind)
    assert run("library", "export").out == export.read_text(encoding="utf-8")

    assert run("library", "remove", "007").code == 0
    assert run("library", "remove", "007").code == 2
    assert run("library", "reindex").code == 0
    assert "vinegar" not in run("library", "search", "flu").out


def test_a_verdict_shows_its_fact_check(run, sources):
    *cases, _ = sources
    out = run("check", "--cases", *reversed(cases), CLAIM).out
    assert out.startswith("FAKE  rests on a past fact-check")
    assert f"Same claim: “{CLAIM}”" in out and "2024-03-01 · rated False" in out
    assert run("check", CLAIM, "--cases", *cases, "--as-of", "2024-01-01").out.startswith("UNVERIFIED")


def test_the_demo_shows_every_outcome_and_leaves_no_trace(run, home):
    result = run("demo")
    for expected in ("model-written", "FAKE", "REAL", "UNVERIFIED"):
        assert expected in result.out
    assert result.code == 0 and not home.exists()
