"""Each service as its documents describe it, on loopback. The texts are model-written."""

import datetime as dt
import logging
import threading
from dataclasses import dataclass, field

import httpx2 as httpx
import pytest

from factsieve import Checker, InputError, Item, Library, Settings
from factsieve.library import Entry
from factsieve.library.web import OutageError
from factsieve.library.web.search import configured_sources
from factsieve.net.fetching import Fetcher
from tests.sites import article, site

FACT = "The new swimming pool in Wrenfield cost 6.5 million pounds to build, and has eight lanes."
SAME_FACT = "Building Wrenfield's new swimming pool cost 6.5 million pounds. Swimmers queued on the first day."
DEAR = "The new swimming pool in Wrenfield cost 65 million pounds."
KEY = "google-key-0123"


def check(text=DEAR, **settings):
    return Checker(web=True, **{"wikipedia": False, "web_rate": 1000} | settings).check(text)


def wikipedia(request):
    if request.params.get("list") == "search":
        return {"query": {"search": [{"title": "Wrenfield pool", "snippet": "The <span>new</span> pool"}]}}
    filler = " ".join(f"Visitors number {n} enjoyed the gardens." for n in range(300))
    return {"query": {"pages": {"1": {"extract": f"{filler}\n{FACT}\n{filler}"}}}}


def test_wikipedia_alone_gives_a_leaning_and_once_trusted_a_verdict():
    with site(wikipedia) as server:
        options = {"wikipedia": True, "wikipedia_url": f"{server.url}/{{language}}/api.php"}
        alone, trusted = check(**options), check(**options, credibility="127.0.0.1:0.9")
    assert (alone.verdict, alone.leaning, alone.reason, trusted.verdict) == ("unverified", "fake", "unsure", "fake")
    assert (trusted.citations[0].quote, trusted.citations[0].url) == (FACT, f"{server.url}/wiki/Wrenfield_pool")
    search, _ = server.requests  # the second check was answered from the cache
    assert (search.path, "65" in search.params["srsearch"]) == ("/en/api.php", False)
    assert search.headers["User-Agent"].startswith("factsieve/")


def test_a_lagging_wikipedia_is_asked_again_after_its_pause():
    replies = iter([(200, {"error": {"code": "maxlag"}}, {"Retry-After": "0"})])
    with site(lambda request: next(replies, {"query": {"search": []}})) as server:
        result = check(wikipedia=True, wikipedia_url=server.url)
    assert (result.reason, server.requests[0].params) == ("no_match", server.requests[1].params)


def test_a_fact_check_on_googles_second_page_settles_it_and_the_key_stays_secret(home, caplog):
    caplog.set_level(logging.DEBUG)
    review = {"publisher": {"name": "Checks"}, "url": "https://checks.example/pool", "textualRating": "False"}
    pages = {None: {"nextPageToken": "2"}, "2": {"claims": [{"text": DEAR, "claimReview": [review]}]}}
    with site(lambda request: pages[request.params.get("pageToken")]) as server:
        result = check(google_key=KEY, google_url=server.url)
    assert (result.verdict, result.basis, result.citations[0].url) == ("fake", "case", review["url"])
    assert [request.params["key"] for request in server.requests] == [KEY] * 2
    assert KEY not in caplog.text + "".join(file.read_text() for file in home.rglob("*.json"))


@pytest.mark.parametrize(
    ("setting", "reply", "reason", "said"),
    [
        ("google_url", {}, "no_match", "The web was searched"),
        ("google_url", (403, {"error": {"message": f"Bad {KEY}"}}, {}), "outage", "google_key"),
        ("google_url", (429, {}, {"Retry-After": "3600"}), "outage", "limits our rate"),
        ("searxng_url", {"results": [], "unresponsive_engines": []}, "no_match", "The web was searched"),
        ("searxng_url", {"results": [], "unresponsive_engines": [["a", "timeout"]]}, "outage", "none of its engines"),
        ("searxng_url", (403, "Forbidden", {}), "outage", "search.formats"),
        ("searxng_url", (500, article(FACT), {}), "outage", "HTTP 500"),
        ("searxng_url", article(FACT), "outage", "not a search result"),
        ("searxng_url", {"results": "odd"}, "outage", "not a search result"),
    ],
    ids=range(9),
)
def test_an_outage_is_told_apart_from_finding_nothing(home, setting, reply, reason, said):
    with site(lambda request: reply) as server:
        result = check(**{setting: server.url}, google_key=KEY if setting == "google_url" else None)
    assert (result.verdict, result.reason, result.citations) == ("unverified", reason, [])
    assert said in result.explanation and KEY not in result.explanation
    assert bool(list(home.rglob("*.json"))) == (reason == "no_match")


def test_searxng_reads_public_pages_and_only_the_snippet_of_the_rest():
    hosts = {"courier.example": "93.184.216.34", "inside.example": "10.0.0.5"}
    results = [
        {"url": f"https://{host}/a", "title": "Pool", "content": "A snippet.", "publishedDate": None} for host in hosts
    ]
    sent = []

    def answer(request):
        sent.append(request)
        return (
            httpx.Response(200, json={"results": results})
            if "q" in request.url.params
            else httpx.Response(200, html=article(FACT))
        )

    fetcher = Fetcher(resolver=lambda host: [hosts.get(host, "127.0.0.1")], transport=httpx.MockTransport(answer))
    (source,) = configured_sources(Settings(wikipedia=False, searxng_url="http://localhost/"), fetcher)
    assert [entry.text for entry in source.search("!!g :fr <3 The pool", "en")] == [FACT, "A snippet."]
    assert [(request.url.host, request.url.params.get("q")) for request in sent] == [
        ("localhost", "g fr 3 The pool"),
        ("93.184.216.34", None),
    ]


@dataclass
class Pages:
    """Another source, through the public interface."""

    texts: dict
    date: dt.date | None = None
    name: str = "Pages"
    asked: list = field(default_factory=list)

    @property
    def identity(self):
        return repr((self.name, self.texts, self.date))

    def search(self, claim, language):
        self.asked.append(claim)
        pages = (Item(text=text, url=f"https://{host}/a", date=self.date) for host, text in self.texts.items())
        return [Entry.from_item(page, "evidence") for page in pages]


@pytest.mark.parametrize(
    ("texts", "verdict"),
    [
        ({"courier.co.uk": FACT, "herald.co.uk": SAME_FACT}, "fake"),
        ({"courier.co.uk": FACT, "blog.courier.co.uk": SAME_FACT}, "unverified"),
        ({"courier.co.uk": FACT, "herald.co.uk": FACT}, "unverified"),
    ],
)
def test_two_sites_count_only_if_they_are_independent(texts, verdict):
    assert Checker(web=[Pages(texts)]).check(DEAR).verdict == verdict


def test_sources_run_side_by_side_and_one_outage_does_not_hide_the_others():
    together = threading.Barrier(2, timeout=20)

    class Waiting(Pages):
        def search(self, claim, language):
            together.wait()
            if not self.texts:
                raise OutageError("it is down")
            return super().search(claim, language)

    result = Checker(web=[Waiting({"a.example": FACT}), Waiting({}, name="Other")], credibility="a.example:1").check(
        DEAR
    )
    assert (result.verdict, "Other could not be searched: it is down." in result.explanation) == ("fake", True)


def test_nothing_is_sent_that_is_settled_private_or_no_claim():
    library, source = Library.temporary(), Pages({})
    library.add([Item(text=FACT)], "evidence")
    Checker(library=library, web=[source]).check_many([DEAR, "Hello!", Item(text="The dam has a crack.", private=True)])
    assert source.asked == []
    with pytest.raises(InputError, match="never searches the web"):
        Checker(method="llm", web=[source])


@pytest.mark.parametrize(("year", "state", "event"), [(2015, "unverified", "real"), (2030, "real", "real")])
def test_a_claim_about_now_is_not_settled_by_a_source_from_years_before(year, state, event):
    library = Library.temporary()
    text = (
        "The Calder bridge is closed to all traffic. A lorry hit the Calder bridge. Drivers should use the ring road."
    )
    library.add([Item(text=text, date=dt.date(year, 1, 1))], "evidence")
    library.add([Item(text="Schools in Harlow are closed today.", label="real", date=dt.date(year, 1, 1))], "case")
    texts = ["The Calder bridge is closed.", "Schools in Harlow are closed today.", "A lorry hit the Calder bridge."]
    results = Checker(library=library, as_of=dt.date(2030, 1, 2)).check_many(texts)
    assert [result.verdict for result in results] == [state, state, event]
    assert all("too old" in result.explanation for result in results if result.verdict == "unverified")
