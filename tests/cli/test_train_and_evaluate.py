def test_numeric_labels_train_once_explained(run, posts, tmp_path):
    coded, folder = tmp_path / "coded.csv", tmp_path / "model"
    coded.write_text(posts.read_text().replace(",fake\n", ",1\n").replace(",real\n", ",0\n"))
    refused = run("train", coded, "--out", folder)
    assert refused.code == 2 and "--fake-label" in refused.err and not folder.exists()

    assert run("train", coded, "--out", folder, "--fake-label", "1", "--max-error", "0.1").code == 0
    [report] = run("evaluate", posts, "--model", folder, "--format", "json").objects
    assert report["accuracy"] > 0.95


def test_each_model_gets_a_json_line(run, posts, model):
    result = run("evaluate", posts, "--model", model, "--model", model, "--limit", 50, "--format", "json")
    assert [report["n"] for report in result.objects] == [50, 50]
    assert "repeat training items" in result.err


def test_the_table_shows_coverage_and_errors_with_accuracy(run, posts, model, home):
    home.mkdir()
    (home / "factsieve.toml").write_text("evaluate = 'must not read this'")
    table = run("evaluate", posts, "--model", model).out
    for heading in ("Accuracy", "Coverage", "Error rate", "% to "):
        assert heading in table


def test_a_flag_of_several_values_leaves_the_argument_alone(run, posts, tmp_path):
    result = run("train", "--method", "screen", "--cases", posts, posts, "--out", tmp_path / "model")
    assert result.code == 0 and any((tmp_path / "model").iterdir())
