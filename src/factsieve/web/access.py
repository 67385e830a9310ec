"""What handlers ask for by their parameters' types."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, Query, Request

from factsieve.errors import ForbiddenError
from factsieve.newsroom.records import Account
from factsieve.newsroom.service import Newsroom
from factsieve.types import Role

LOGIN_COOKIE = "factsieve_login"
LARGEST_NUMBER = 2**31 - 1


async def _newsroom(request: Request) -> Newsroom:
    newsroom: Newsroom = request.app.state.newsroom
    return newsroom


def _at_least(role: Role) -> Callable[[Request], Awaitable[Account]]:
    async def signed_in(request: Request) -> Account:
        account: Account = request.state.account
        if not account.may(role):
            raise ForbiddenError(f"This needs the role {role}, and yours is {account.role}.")
        return account

    return signed_in


Room = Annotated[Newsroom, Depends(_newsroom)]
Anyone = Annotated[Account, Depends(_at_least("checker"))]
Reviewer = Annotated[Account, Depends(_at_least("reviewer"))]
Cursor = Annotated[int | None, Query(ge=0, le=LARGEST_NUMBER, description="The `next` of the page before.")]
Size = Annotated[int, Query(ge=1, le=500)]
