import json
import re
from html.parser import HTMLParser

import pytest

from factsieve import InputError, Item, evaluate, train, write_report
from tests.corpus import make_items, write_items

MARKUP = '<script>alert(1)</script><img src=x> &amp; "{{ 7 * 7 }}"'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "screen"
    train(make_items(), folder, method="screen")
    return folder


def mislabelled(**fields):
    item = make_items(2, seed=7)[1]
    return item.model_copy(update={"label": "real", **fields})


def test_details_add_up_to_the_report_and_stay_out_of_its_json(model):
    items = [*make_items(300, seed=1, noise=0.2), Item(text="Neither one nor the other", rating="mixed")]
    for row, item in enumerate(items):
        item.category = f"Topic {row % 20}" if row % 20 else None
    report = evaluate(items, model=model, details=True)
    details = report.details
    assert len(details.p_fake) == len(details.is_fake) == report.n == 300
    assert (len(details.by_category), len(details.by_length), list(details.by_route)) == (14, 4, ["screen"])
    for groups in (details.by_category, details.by_length, details.by_route):
        assert sum(each.n * each.accuracy for each in groups.values()) == pytest.approx(report.n * report.accuracy)
    order = [(each.verdict != "unverified", abs(each.p_fake - 0.5)) for each in details.mistakes]
    assert len(order) == 12 and order == sorted(order, reverse=True)
    assert all(each.leaning != each.label for each in details.mistakes)
    assert "details" not in json.loads(report.model_dump_json())
    assert "details" not in report.model_json_schema()["properties"]


def test_the_page_stands_alone_and_text_stays_text(model, tmp_path):
    wrong = mislabelled(id=MARKUP, category=MARKUP)
    wrong.text += f" {MARKUP} \x1b\u202e\ud800"
    report = evaluate([*make_items(40, seed=1), wrong], model=model, details=True)
    renamed = report.model_copy(update={"model": "<b>模型 $x$"})
    page = Page(write_report([report, report, renamed], tmp_path / "new/report"))
    assert page.tags.count("svg") == 3 and not {"script", "img", "link"} & set(page.tags)
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))
    assert page.text.count(MARKUP) >= 3 and not re.search("[\x1b\u202e]", page.text)
    assert all(name in page.text for name in ("screen #1", "screen #2", "<b>模型 $x$"))


def test_a_private_item_is_not_quoted(model, tmp_path):
    secret = mislabelled(private=True)
    page = Page(write_report(evaluate([secret], model=model, details=True), tmp_path))
    assert "is private" in page.text and secret.text[:20] not in page.text


def test_reports_with_little_in_them(model, tmp_path):
    unlabelled = evaluate([Item(text="Hard to say", rating="mixed")], model=model, details=True)
    other = evaluate(make_items(4, language="zh"), model=model, details=True)
    assert "not all on the same items" in Page(write_report([unlabelled, other], tmp_path)).text


def test_subsets_of_one_size_are_not_taken_for_the_same_items(model, tmp_path):
    first, again, other = (
        evaluate(make_items(40), model=model, limit=9, seed=each, details=True) for each in (0, 0, 1)
    )
    pages = [Page(write_report([first, each], tmp_path, force=True)).text for each in (again, other)]
    assert ["not all on the same items" in page for page in pages] == [False, True]


def test_a_page_is_not_written_into_any_models_folder(model, tmp_path):
    train(make_items(40), tmp_path / "another", method="screen")
    with pytest.raises(InputError, match="model's folder"):
        write_report(evaluate(make_items(4), model=model, details=True), tmp_path / "another" / "report")


def test_a_page_needs_details(model, tmp_path):
    for reports in ([], [evaluate(make_items(4), model=model)]):
        with pytest.raises(InputError, match="details=True"):
            write_report(reports, tmp_path)


def test_only_force_replaces_a_page_and_nothing_replaces_an_input(model, tmp_path):
    test = write_items(tmp_path / "test.jsonl", make_items(10, seed=1))
    report = evaluate(test, model=model, details=True)
    page = tmp_path / "index.html"
    page.write_text("mine")
    with pytest.raises(InputError, match="--force"):
        write_report(report, tmp_path)
    assert page.read_text() == "mine"
    assert write_report(report, tmp_path, force=True) == page and "test.jsonl" in page.read_text()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index.html", "test.jsonl"]

    page.unlink()
    page.symlink_to(test)
    for folder in (tmp_path, model, model / "report"):
        with pytest.raises(InputError, match="input"):
            write_report(report, folder, force=True)
