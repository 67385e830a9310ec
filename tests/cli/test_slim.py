def test_extract_prints_what_the_view_keeps(run, posts):
    result = run("slim", "extract", "--file", posts, "--view", "lead", "--keep", 0.2, "--format", "jsonl")
    assert result.code == 0
    assert len(result.objects) == 600
    assert all(set(row) == {"id", "text"} and 1 <= len(row["text"].split()) <= 3 for row in result.objects)


def test_extract_names_the_field_that_the_file_lacks(run, posts):
    result = run("slim", "extract", "--file", posts, "--view", "title", "--format", "jsonl")
    assert result.code == 2
    assert "needs the item's title" in result.err


def test_a_share_out_of_range_is_refused(run):
    result = run("slim", "extract", "Some text", "--view", "pos", "--keep", 25)
    assert (result.code, result.out) == (2, "")
    assert "keep=25" in result.err


def test_a_study_never_writes_into_a_folder_of_other_things(run, posts):
    result = run("slim", "study", posts, "--out", posts.parent)
    assert result.code == 2
    assert "is not a study" in result.err
