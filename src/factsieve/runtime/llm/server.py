"""A model on any OpenAI-compatible server."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any
from urllib.parse import urlsplit

import openai

from factsieve.errors import FactsieveError, InputError
from factsieve.net.addresses import is_loopback
from factsieve.runtime.llm.form import Answer, Question
from factsieve.runtime.llm.replies import Reply, UnusableReplyError
from factsieve.settings import Settings
from factsieve.types import Cost

_ALTERNATIVES = 5
_SPARE_TOKENS = 64
_THINKING_TOKENS = 4000
_REMINDER = "\n\nReply with the JSON object only, with every field filled in."
_SHOWN_CHARACTERS = 200
# Parameters that some models refuse, each with the words by which an error names it.
_OPTIONAL = {
    "temperature": "temperature",
    "logprobs": "logprobs",
    "max_tokens": "max_completion_tokens",
    "response_format": "response_format|json_schema",
}
_OWN_HEADERS = ("host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent")
_BAD_REQUEST = (openai.BadRequestError, openai.UnprocessableEntityError)
_ABOUT_THE_TEXT = re.compile(r"(?i)polic|filter|safety|moderat|context|length|too long")
_HOPELESS = (openai.AuthenticationError, openai.PermissionDeniedError, openai.NotFoundError)


class Server:
    always_gives_chances = False

    def __init__(self, name: str, url: str, settings: Settings) -> None:
        self.name, self._settings = name, settings
        self._url, host = _base_url(url)
        self.identity = f"{self._url} {name}"
        self.remote_host = None if is_loopback(host) else host
        self._key = settings.llm_key.get_secret_value().strip() if settings.llm_key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("The LLM's key has characters that no key has. Copy it again.")
        self._refused: set[str] = set()
        self._client = openai.OpenAI(
            base_url=self._url,
            api_key="none",
            timeout=settings.llm_timeout,
            max_retries=settings.llm_retries,
            # Neither a redirect nor, for a local server, a proxy may take the text elsewhere.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=bool(self.remote_host), event_hooks={"request": [self._sign]}
            ),
        )

    def _sign(self, request: Any) -> None:
        """The library would pass the OPENAI_* variables of the environment to whatever server this is."""
        for name in set(request.headers) - {*_OWN_HEADERS, "x-stainless-raw-response"}:
            del request.headers[name]
        request.headers["Authorization"] = f"Bearer {self._key or 'none'}"

    def answer(self, questions: Sequence[Question]) -> Iterator[tuple[Question, Answer]]:
        workers = ThreadPoolExecutor(self._settings.llm_concurrency)
        try:
            asked = {workers.submit(self._answer, question): question for question in questions}
            for done in as_completed(asked):
                yield asked[done], done.result()
        finally:
            workers.shutdown(wait=False, cancel_futures=True)

    def _answer(self, question: Question) -> Answer:
        """The client retries what fails on the way. Here an unusable reply is asked for again."""
        cost, limit, asked = Cost(), question.reply_tokens + _SPARE_TOKENS, question
        for _ in range(self._settings.llm_retries + 1):
            cost.llm_calls += 1
            try:
                reply = Reply.read(self._post(asked, limit))
                cost.tokens += reply.tokens
                return reply.answer(question).model_copy(update={"cost": cost})
            except UnusableReplyError as error:
                problem, asked = str(error), question._replace(material=question.material + _REMINDER)
                refused = True
                limit += _THINKING_TOKENS * error.cut_off
            except _HOPELESS as error:
                raise FactsieveError(
                    f"The LLM server at {self._url} turned the request down: {self._describe(error)}. "
                    "Check --llm, --llm-url and FACTSIEVE_LLM_KEY."
                ) from None
            except openai.APIError as error:
                problem = self._describe(error)
                refused = isinstance(error, _BAD_REQUEST) and bool(_ABOUT_THE_TEXT.search(error.message))
                break
        return Answer(cost=cost, error=f"The LLM {self.name} failed: {problem}.", refused=refused)

    def _post(self, question: Question, limit: int) -> bytes:
        while True:
            refused = set(self._refused)
            try:
                return self._client.chat.completions.with_raw_response.create(**self._body(question, limit)).content
            except _BAD_REQUEST as error:
                named = {name for name, words in _OPTIONAL.items() if re.search(words, error.message)}
                if named <= refused:
                    raise
                self._refused |= named

    def _body(self, question: Question, limit: int) -> dict[str, Any]:
        schema = {"name": "answer", "schema": question.schema, "strict": True}
        optional: dict[str, dict[str, Any]] = {
            "temperature": {"temperature": question.temperature},
            "logprobs": {"logprobs": True, "top_logprobs": _ALTERNATIVES},
            "response_format": {"response_format": {"type": "json_schema", "json_schema": schema}},
        }
        if not any(field.choices for field in question.fields):
            del optional["logprobs"]
        body = {key: value for name in optional.keys() - self._refused for key, value in optional[name].items()}
        limit_name = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        return body | {"model": self.name, "messages": question.messages, limit_name: limit}

    def _describe(self, error: openai.APIError) -> str:
        if isinstance(error, openai.APITimeoutError):
            return f"no answer within {self._settings.llm_timeout:g} seconds"
        if not isinstance(error, openai.APIStatusError):
            return f"cannot connect to {self._url}"
        if isinstance(error, openai.AuthenticationError):  # such replies tend to quote part of the key
            return "HTTP 401, the key is missing or wrong"
        said = str(error.body.get("message", "") if isinstance(error.body, dict) else error.body or "")
        said = " ".join((said.replace(self._key, "[key]") if self._key else said).split())[:_SHOWN_CHARACTERS]
        return f"HTTP {error.status_code}{f', {said}' if said else ''}".rstrip(".")


def _base_url(given: str) -> tuple[str, str]:
    """The address with /v1 and without an endpoint, however it was typed, and its host."""
    try:
        parts = urlsplit(given.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("--llm-url must be an address such as http://localhost:11434/v1.")
    if parts.username or parts.password or parts.query:
        raise InputError("--llm-url may hold no password or query. Put a key in FACTSIEVE_LLM_KEY.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    version = "" if re.search(r"/v\d", path) else "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}{version}", str(parts.hostname)
