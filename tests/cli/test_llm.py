from tests.llms import completion, serving

REPLY = completion({"verdict": "fake", "confidence": "high", "reason": "No source is named"})


def test_a_batch_states_its_calls_first_and_resumes_past_the_cap(run, tmp_path):
    items, out = tmp_path / "items.csv", tmp_path / "out.jsonl"
    items.write_text("text\n" + "".join(f"Ferry number {number} has stopped running.\n" for number in range(40)))
    with serving(REPLY) as server:
        command = ["check", "--file", items, "--out", out, "--llm", "model", "--llm-url", server.url]
        stopped = run(*command, "--set", "max_llm_calls=20")
        assert (stopped.code, out.exists()) == (1, False)
        assert "Expect up to 40 calls" in stopped.err
        assert run(*command, "--resume").code == 0
    assert (len(server.requests), out.read_text().count('"leaning":"fake"')) == (40, 40)


def test_a_server_that_fails_on_everything_exits_with_1(run, posts):
    with serving(completion("I cannot help with that.")) as server:
        flags = ["--llm", "model", "--llm-url", server.url]
        checked = run("check", "The ferry has stopped running.", *flags)
        evaluated = run("evaluate", posts, "--limit", 3, *flags)
    assert (checked.code, evaluated.code) == (1, 1)
    assert "ERROR" in checked.out and "not the JSON object" in evaluated.err


def test_evaluate_shows_the_routes(run, posts, model):
    assert "Route: screen" in run("evaluate", posts, "--model", model, "--limit", 20).out


def test_a_url_without_a_name_is_bad_usage(run):
    result = run("check", "The ferry has stopped running.", "--llm-url", "http://127.0.0.1:9")
    assert (result.code, "needs --llm NAME" in result.err) == (2, True)


def test_hardening_stress_and_explanations_from_the_command_line(run, posts, tmp_path):
    assert "Hardened with" in run("train", posts, "--out", tmp_path / "m", "--method", "screen", "--harden").out
    out = run("evaluate", posts, "--model", tmp_path / "m", "--limit", 20, "--stress", "--explanations").out
    assert all(row in out for row in ("Restyled: macro-F1", "Still real with another name", "without random words"))
