import datetime as dt
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factsieve import FactsieveError, InputError, Item, Library, Settings, progress
from factsieve.library.snapshot import Query
from tests.corpus import make_items

CASES = [
    Item(id="flu", text="Gargling with vinegar kills the flu virus.", label="fake"),
    Item(id="tram", text="The Dunmore tram will be free for pensioners.", label="real"),
    Item(id="tiger", text="A tiger has escaped from Tolland zoo."),
]


@pytest.fixture
def library(home):
    library = Library()
    library.add(CASES, "case")
    return library


def best(library, text):
    return library.search(text, top=1)[0].id


def index_files(home):
    return set((home / "index").iterdir())


def test_search_finds_by_meaning_and_by_words(library):
    assert best(library, "big cat on the loose") == "tiger"
    assert best(library, "#DunmoreTram") == "tram"


@pytest.mark.usefixtures("either_database")
def test_search_in_chinese(library):
    library.add([Item(id="salt", text="喝盐水可以治愈流感。"), Item(id="metro", text="地铁二号线六月开通。")], "case")
    assert best(library, "盐水能治感冒吗") == "salt"
    assert best(library, "vinegar against flu") == "flu"


def test_a_long_document_is_found_by_the_passage_that_matters():
    filler = " ".join(f"Item {n} on the agenda concerned parking." for n in range(200))
    library = Library.temporary()
    library.add([Item(id="minutes", text=f"{filler} The lighthouse will be painted red. {filler}")], "evidence")
    (match,) = library.search("What colour will the lighthouse be?")
    assert "painted red" in match.quote
    assert len(match.quote) <= 600


@pytest.mark.usefixtures("either_database")
def test_adding_again_changes_nothing(library, home):
    files, revision = index_files(home), library.revision
    added = library.add([*CASES, CASES[0].model_copy(update={"id": "other"})], "case")
    assert (added.added, added.duplicates) == (0, 4)
    assert (index_files(home), library.revision) == (files, revision)


@pytest.mark.usefixtures("either_database")
def test_adding_one_more_leaves_the_rest_of_the_index_alone(library, home):
    files = index_files(home)
    library.add([Item(id="pool", text="The pool has reopened.")], "evidence")
    assert files < index_files(home)
    assert library.counts() == {"case": 3, "evidence": 1}


def test_an_expiry_is_changed_by_adding_the_entry_again(library):
    for year, found in ((2020, False), (2999, True)):
        library.add([CASES[2].model_copy(update={"expires": dt.date(year, 1, 1)})], "case")
        assert (best(library, "escaped tiger") == "tiger") == found


def test_many_small_additions_are_merged(library, home):
    for number in range(20):
        library.add([Item(id=f"n{number}", text=f"Notice number {number} about bins.")], "evidence")
    assert len(index_files(home)) < 10
    assert (best(Library(), "Notice number 7 about bins."), best(Library(), "escaped tiger")) == ("n7", "tiger")


@pytest.mark.usefixtures("either_database")
def test_another_process_s_changes_are_followed(library):
    assert best(library, "escaped tiger") == "tiger"
    Library().remove("tiger")
    assert "tiger" not in [match.id for match in library.search("escaped tiger")]


@pytest.mark.parametrize("harm", [shutil.rmtree, lambda folder: next(folder.iterdir()).write_bytes(b"junk")])
def test_a_lost_or_damaged_index_is_rebuilt(library, home, harm):
    before = library.search("flu remedy")
    harm(home / "index")
    assert Library().search("flu remedy") == before


def test_another_encoder_indexes_anew(library, home):
    files = index_files(home)
    other = Settings(search_encoder=Settings().search_encoder_multilingual)
    assert best(Library(settings=other), "flu remedy") == "flu"
    assert files < index_files(home)


@pytest.mark.usefixtures("either_database")
def test_an_interrupted_add_leaves_the_library_as_it_was(library):
    def interrupt(description, total):
        raise KeyboardInterrupt

    token = progress.display.set(interrupt)
    with pytest.raises(KeyboardInterrupt):
        library.add([Item(text="The pool has reopened.")], "evidence")
    progress.display.reset(token)
    assert (Library().counts(), Library().revision) == ({"case": 3, "evidence": 0}, 1)


def test_a_model_that_cannot_be_had_is_one_line_and_changes_nothing(library, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    offline = Library(settings=Settings(search_encoder="example/absent"))
    with pytest.raises(FactsieveError, match=r"^Cannot load the model example/absent[^\n]*$") as raised:
        offline.add([Item(text="The pool has reopened.")], "evidence")
    assert (raised.value.exit_code, library.revision) == (1, 1)


@pytest.mark.usefixtures("either_database")
def test_an_id_that_two_entries_share_is_not_removed_blindly(library):
    library.add([Item(id="flu", text="Flu jabs are free this winter.")], "evidence")
    with pytest.raises(InputError, match="2 entries have the id 'flu'"):
        library.remove("flu")
    assert library.remove(next(library.entries("evidence")).handle) == 1
    assert library.counts() == {"case": 3, "evidence": 0}


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 7)), min_size=1, max_size=12))
@settings(max_examples=8)
def test_a_library_that_followed_changes_finds_what_a_fresh_one_does(changes):
    notices = [
        Item(id=str(n), text=f"Notice {n}: the {['bins', 'tram'][n % 2]} will come {'very ' * n}late.")
        for n in range(8)
    ]
    followed, held = Library.temporary(), {0, 1, 2}
    followed.add(notices[:3], "evidence")
    for adds, number in changes:
        followed.nearest([Query("late bins")], [None], 1)
        if adds:
            followed.add([notices[number]], "evidence")
            held.add(number)
        elif number in held:
            followed.remove(str(number))
            held.remove(number)
    fresh = Library.temporary()
    fresh.add([notices[number] for number in held], "evidence")
    assert followed.nearest([Query("very late bins")], [None], 4) == fresh.nearest([Query("very late bins")], [None], 4)


def test_approximate_search_finds_what_exact_search_does(monkeypatch):
    items, queries = make_items(120), [Query(item.text) for item in make_items(10, seed=1)]
    exact = Library.temporary()
    exact.add(items, "evidence")
    expected = exact.nearest(queries, [None], 5)
    monkeypatch.setattr("factsieve.library.block.APPROXIMATE_FROM", 1)
    monkeypatch.setattr("factsieve.library.snapshot._SHORTLIST", 30)
    assert Library.unpack(exact.pack(), Settings()).nearest(queries, [None], 5) == expected


def test_a_damaged_database_is_named(home):
    home.mkdir()
    (home / "factsieve.db").write_bytes(b"not a database" * 100)
    with pytest.raises(FactsieveError, match="Cannot use the database"):
        Library()
