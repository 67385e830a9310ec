"""Signing in and out."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response

from factsieve.newsroom.accounts import LOGIN_LIFE, LONGEST_PASSWORD
from factsieve.web.access import LOGIN_COOKIE, Room
from factsieve.web.pages.forms import go
from factsieve.web.rendering import render

router = APIRouter()

_HASHING = ThreadPoolExecutor(2)  # each hash takes 64 MB
_OWN_PAGE = re.compile(r"/(?![/\\])[\x21-\x7e]*")


@router.get("/login")
def login_page(request: Request) -> Response:
    return render(request, "login") if request.app.state.accounts else go(request, "/")


@router.post("/login")
async def submit_login(
    request: Request,
    room: Room,
    name: Annotated[str, Form(max_length=200)],
    password: Annotated[str, Form(max_length=LONGEST_PASSWORD)],
    next: Annotated[str, Form()] = "/",
) -> Response:
    address = request.client.host if request.client else ""
    request.app.state.logins_by_address.count(address)
    request.app.state.logins_by_name.count(name.strip().casefold(), address)
    if not (token := await asyncio.wrap_future(_HASHING.submit(room.accounts.log_in, name, password))):
        raise HTTPException(401, "The name or the password is wrong.")
    response = go(request, next if _OWN_PAGE.fullmatch(next) else "/")
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(LOGIN_COOKIE, token, int(LOGIN_LIFE.total_seconds()), httponly=True, secure=secure)
    return response


@router.post("/logout")
def submit_logout(request: Request, room: Room) -> Response:
    room.accounts.log_out(request.cookies.get(LOGIN_COOKIE, ""))
    response = go(request, "/login")
    response.delete_cookie(LOGIN_COOKIE)
    return response
