"""Errors, as a page for a person and as JSON for a program."""

import logging
from http import HTTPStatus
from typing import Any, NamedTuple

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from factsieve.errors import BusyError, FactsieveError, ForbiddenError, InputError, NotFoundError, UnavailableError
from factsieve.web.rendering import in_the_pages_words, is_live, render

logger = logging.getLogger(__name__)

_STATUS = {NotFoundError: 404, ForbiddenError: 403, InputError: 422, BusyError: 429, FactsieveError: 503}
_SECONDS_BEFORE_RETRYING = {429: "60", 503: "5"}


class Failure(BaseModel):
    error: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": HTTPStatus(status).phrase}
    for status in (401, 403, 404, 413, 422, 429, 503)
}


class Explained(NamedTuple):
    status: int
    message: str


def explain(error: Exception) -> Explained:
    if isinstance(error, HTTPException):
        return Explained(
            error.status_code, "There is nothing at this address." if error.status_code == 404 else error.detail
        )
    if isinstance(error, RequestValidationError | ValidationError):
        return Explained(422, " ".join(map(_problem, error.errors()[:3])))
    if isinstance(error, ClientDisconnect):
        return Explained(400, "The request was cut off.")
    if isinstance(error, UnavailableError):
        logger.warning("%s", error)  # it names the database's address, which is not for everyone
        return Explained(503, f"The {error.what} cannot be reached just now. Try again shortly.")
    if status := next((status for kind, status in _STATUS.items() if isinstance(error, kind)), None):
        return Explained(status, str(error))
    logger.error("A request failed.", exc_info=error)
    return Explained(500, "Something went wrong on the server. Its log says what.")


def wants_a_page(request: Request) -> bool:
    path = request.scope["path"]
    return not (path.startswith("/api/v1/") or path in ("/healthz", "/metrics") or is_live(request))


def failure_response(request: Request, error: Exception) -> Response:
    status, message = explain(error)
    if wants_a_page(request):
        response = render(request, "error", status=status, message=in_the_pages_words(message))
    else:
        shown = in_the_pages_words(message) if is_live(request) else message
        response = JSONResponse({"error": shown.encode(errors="replace").decode()}, status)
    response.headers.update(getattr(error, "headers", None) or {})
    if status in _SECONDS_BEFORE_RETRYING:
        response.headers["Retry-After"] = _SECONDS_BEFORE_RETRYING[status]
    return response


def handle_in(app: FastAPI) -> None:
    """The gate answers for every other error."""

    async def respond(request: Request, error: Exception) -> Response:
        return failure_response(request, error)

    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, respond)


def _problem(problem: Any) -> str:
    if problem["type"] == "json_invalid":
        return "The body is not valid JSON."
    if problem["type"] == "model_attributes_type":
        return "Send a JSON object, with Content-Type: application/json."
    place = ".".join(str(part)[:40] for part in problem["loc"] if part not in ("body", "query", "path"))
    said = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{place}: {said}." if place else f"{said}."
