import json
import logging
import math
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factsieve import Checker, FactsieveError, InputError, Settings
from factsieve.runtime.llm import Field, Question, open_llm
from factsieve.runtime.llm.replies import Reply, UnusableReplyError
from tests.llms import completion, serving
from tests.sites import site

QUESTION = Question("Judge it.", "An item.", (Field("verdict", ("fake", "real")), Field("reason", words=5)))
VALUES = {"verdict": "fake", "reason": "No source."}
GOOD, WRITTEN = completion(VALUES), json.dumps(VALUES)
AT_ONCE = {"retry-after-ms": "1"}
KEY = "sk-test-0123456789"


def llm_at(url, **settings):
    return open_llm(Settings(llm="model", llm_url=url, **settings))


def ask(server, **settings):
    return llm_at(server.url, **settings).ask([QUESTION])[0]


def numbered(count):
    return [QUESTION._replace(material=f"Item {number}.") for number in range(count)]


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_request_has_the_nested_schema_however_the_address_is_typed(path):
    with serving(GOOD) as server:
        (answer,) = llm_at(server.url + path).ask([QUESTION])
    (request,) = server.requests
    assert (answer.values, answer.cost.llm_calls, answer.cost.tokens) == (VALUES, 1, 42)
    assert request["path"] == "/v1/chat/completions"
    assert request["response_format"]["json_schema"]["schema"]["required"] == ["verdict", "reason"]
    assert '"verdict"' in request["messages"][0]["content"]


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{WRITTEN}\n```",
        f"Sure {{of course}}! Here it is: {WRITTEN} Anything else?",
        f'<think>Maybe {{"verdict": "real", "reason": "x"}}?</think>{WRITTEN}',
        '{"Verdict": " FAKE", "reason": "No source.", "extra": 1}',
        [{"type": "text", "text": WRITTEN}],
    ],
)
def test_a_wrapped_reply_is_read(content):
    with serving(completion(content)) as server:
        assert ask(server).values == VALUES


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (completion("It looks fake to me."), "not the JSON"),
        (completion({"verdict": "True", "reason": ""}), "not the JSON"),
        (completion({"verdict": "fake"}), "not the JSON"),
        (completion(WRITTEN[:20], finish_reason="length"), "cut off"),
        (completion(f'{WRITTEN} {{"verdict": "real", "reason": ""}}'), "several different"),
        ({"choices": [{"message": {"content": None, "refusal": "No."}}]}, "refused"),
        ("<html>Welcome</html>", "not a chat completion"),
        ((429, {"error": {"message": "Slow down"}}, AT_ONCE), "HTTP 429, Slow down"),
        ((503, "", AT_ONCE), "HTTP 503"),
    ],
)
def test_a_bad_reply_is_retried_and_then_an_error_never_a_verdict(bad, cause):
    with serving(bad, GOOD) as server:
        assert ask(server).values == VALUES
    with serving(bad) as server:
        result = Checker(method="llm", llm="model", llm_url=server.url).check("The ferry has stopped running.")
    assert (result.verdict, result.leaning, len(server.requests)) == (None, None, 3)
    assert cause.split()[0] in result.error or "not the JSON" in result.error


def test_a_slow_or_absent_server_is_an_error():
    with serving(lambda _: time.sleep(0.5) or GOOD) as server:
        assert "no answer within 0.05 seconds" in ask(server, llm_timeout=0.05, llm_retries=0).error
    assert "cannot connect" in ask(server, llm_retries=0).error


def test_a_model_that_thinks_is_given_room():
    thinker = lambda request: GOOD if request["max_tokens"] > 1000 else completion("<think>Hm", finish_reason="length")  # noqa: E731
    with serving(thinker) as server:
        assert ask(server).values == VALUES


def test_parameters_that_a_model_refuses_are_dropped_once():
    def strict(request):
        problems = {"temperature": "temperature", "logprobs": "logprobs", "max_tokens": "use max_completion_tokens"}
        named = [words for name, words in problems.items() if name in request]
        return (400, {"error": {"message": f"Unsupported: {named[0]}"}}, {}) if named else GOOD

    with serving(strict) as server:
        answers = llm_at(server.url, llm_concurrency=1).ask(numbered(3))
    assert ([answer.values for answer in answers], len(server.requests)) == ([VALUES] * 3, 6)


def test_chances_come_from_the_token_that_opens_the_value():
    top = [{"token": token, "logprob": math.log(p)} for token, p in [(' "f', 0.5), (' "Fake', 0.1), (' "re', 0.2)]]
    tokens = [{"token": '{"verdict":'}, {"token": ' "f', "top_logprobs": top}, {"token": 'ake", "reason": "x"}'}]
    with serving(completion(VALUES, logprobs={"content": tokens})) as server:
        assert ask(server).chances == {"verdict": pytest.approx({"fake": 0.75, "real": 0.25})}


@given(
    st.text()
    | st.recursive(
        st.none() | st.integers() | st.text(),
        lambda inner: st.dictionaries(st.sampled_from(["verdict", "reason"]), inner),
    ).map(json.dumps)
)
def test_any_reply_gives_a_valid_form_or_is_refused(content):
    try:
        answer = Reply.model_validate(completion(content)).answer(QUESTION)
    except UnusableReplyError:
        return
    assert answer.values["verdict"] in ("fake", "real")


def test_calls_run_side_by_side_up_to_the_bound():
    together, running, most = threading.Barrier(3, timeout=20), [], []

    def reply(request):
        running.append(1)
        together.wait()
        most.append(len(running))
        running.pop()
        return GOOD

    with serving(reply) as server:
        llm_at(server.url, llm_concurrency=3).ask(numbered(9))
    assert (len(most), max(most)) == (9, 3)


def test_the_cap_stops_a_run_and_the_cache_resumes_it():
    with serving(GOOD) as server:
        with pytest.raises(FactsieveError, match="cap of 3 LLM calls"):
            llm_at(server.url, max_llm_calls=3).ask(numbered(5))
        answers = llm_at(server.url, max_llm_calls=3).ask(numbered(5))
    assert (len(server.requests), sum(answer.cost.llm_calls for answer in answers)) == (5, 2)


@pytest.mark.parametrize(("message", "refused"), [("Invalid model name", False), ("Against our content policy", True)])
def test_a_bad_request_is_a_refusal_only_if_the_text_is_to_blame(message, refused):
    with serving((400, {"error": {"message": message}}, {})) as server:
        (answer,) = llm_at(server.url).ask([QUESTION])
    assert (message in answer.error, answer.refused) == (True, refused)


def test_no_header_that_is_meant_for_openai_reaches_another_server(monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: elsewhere\nAuthorization: Bearer elsewhere")
    monkeypatch.setenv("OPENAI_ORG_ID", "elsewhere")
    with site(lambda _: GOOD) as server:
        (answer,) = llm_at(server.url, llm_key=KEY).ask([QUESTION])
    headers = server.requests[0].headers
    assert (answer.error, headers["Authorization"], "elsewhere" in str(headers)) == (None, f"Bearer {KEY}", False)


def test_the_key_goes_to_the_server_and_nowhere_else(home, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    echo = {"error": {"message": f"Bad key {KEY}"}}
    with serving(GOOD, (400, echo, {}), (401, echo, {}), GOOD) as server:
        llm = llm_at(server.url, llm_key=KEY, llm_concurrency=1)
        _, failed = llm.ask(numbered(2))
        with pytest.raises(FactsieveError, match="FACTSIEVE_LLM_KEY") as raised:
            llm.ask([QUESTION])
        ask(server)
    assert [request["key"] for request in server.requests] == [f"Bearer {KEY}"] * 3 + ["Bearer none"]
    stored = "".join(file.read_text() for file in home.rglob("*.json"))
    assert "No source" in stored
    assert KEY not in f"{stored} {caplog.text} {failed.error} {raised.value} {llm.settings}"


def test_a_redirect_is_not_followed():
    with serving(GOOD) as other, serving((307, "", {"Location": f"{other.url}/v1/chat/completions"})) as server:
        assert "HTTP 307" in ask(server).error
    assert other.requests == []


@pytest.mark.parametrize("url", ["localhost:11434", "http://user:secret@localhost/v1", "http://localhost:port"])
def test_a_bad_address_is_refused_without_being_shown(url):
    with pytest.raises(InputError, match="--llm-url") as raised:
        llm_at(url)
    assert "secret" not in str(raised.value)
