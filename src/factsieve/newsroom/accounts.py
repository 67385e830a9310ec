"""Accounts, their passwords and their tokens. Only digests of secrets are stored."""

import datetime as dt
import hashlib
import re
import secrets
from typing import Any, Literal

import argon2
import sqlalchemy as sa

from factsieve.errors import InputError, NotFoundError
from factsieve.newsroom.events import log_event
from factsieve.newsroom.records import SOLE_USER, Account, now
from factsieve.storage.database import Database
from factsieve.storage.tables import accounts, tokens
from factsieve.types import Role

Purpose = Literal["api", "login"]

LOGIN_LIFE = dt.timedelta(days=14)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 1000
_NAME = re.compile(r"\w[\w.@+-]{0,63}")
_OPERATOR = "(command line)"
_HASHER = argon2.PasswordHasher()


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Account]:
        return [Account(**row._mapping) for row in self._database.read(sa.select(accounts).order_by(accounts.c.name))]

    def add(self, name: str, role: Role, password: str | None) -> None:
        """With no password, it can use only the API."""
        name = _spelled(name)
        if not _NAME.fullmatch(name) or name == SOLE_USER.name:
            raise InputError(f"A name has up to 64 letters, digits or . @ + - _, and is not {SOLE_USER.name!r}.")
        hashed = None if password is None else _hashed(password)
        with self._database.transaction(write=True):
            if self._database.read(sa.select(accounts.c.name).filter_by(name=name)):
                raise InputError(f"The account {name} exists already.")
            self._database.change(sa.insert(accounts).values(name=name, role=role, password=hashed, active=True))
            log_event(self._database, _OPERATOR, "added an account", name, role)

    def set_role(self, name: str, role: Role) -> None:
        self._update(name, f"gave the role {role}", role=role)

    def set_password(self, name: str, password: str) -> None:
        """It is signed out everywhere."""
        self._update(name, "set a password", revoking="login", password=_hashed(password))

    def set_active(self, name: str, *, active: bool) -> None:
        """An account is never deleted, so that its name keeps meaning one person."""
        self._update(name, "enabled an account" if active else "disabled an account", active=active)
        if not active:
            self._database.change(sa.delete(tokens).filter_by(account=_spelled(name)))

    def issue_token(self, name: str) -> str:
        with self._database.transaction(write=True):
            self._update(name, "issued an API token", active=accounts.c.active)
            return self._issue(_spelled(name), "api", None)

    def revoke_tokens(self, name: str) -> None:
        self._update(name, "revoked API tokens", revoking="api", active=accounts.c.active)

    def log_in(self, name: str, password: str) -> str | None:
        """A token for the browser to keep. An unknown name takes as long as a wrong password."""
        rows = self._database.read(sa.select(accounts).filter_by(name=_spelled(name), active=True))
        if not (rows and rows[0].password):
            _HASHER.hash(password)
            return None
        try:
            _HASHER.verify(rows[0].password, password)
        except argon2.exceptions.VerificationError:
            return None
        self._database.change(sa.delete(tokens).where(tokens.c.expires_at < now()))
        return self._issue(rows[0].name, "login", now() + LOGIN_LIFE)

    def log_out(self, token: str) -> None:
        self._database.change(sa.delete(tokens).filter_by(digest=_digest(token), purpose="login"))

    def holder_of(self, token: str, purpose: Purpose) -> Account | None:
        current = tokens.c.expires_at.is_(None) | (tokens.c.expires_at > now())
        valid = tokens.c.digest == _digest(token), tokens.c.purpose == purpose, current, accounts.c.active
        rows = self._database.read(sa.select(accounts).join(tokens).where(*valid))
        return Account(**rows[0]._mapping) if rows else None

    def _issue(self, name: str, purpose: Purpose, expires_at: dt.datetime | None) -> str:
        token = f"fs_{secrets.token_urlsafe(32)}"
        row = {"digest": _digest(token), "account": name, "purpose": purpose}
        self._database.change(sa.insert(tokens).values(**row, created_at=now(), expires_at=expires_at))
        return token

    def _update(self, name: str, action: str, revoking: Purpose | None = None, **values: Any) -> None:
        name = _spelled(name)
        with self._database.transaction(write=True):
            if not self._database.change(sa.update(accounts).filter_by(name=name).values(values)):
                raise NotFoundError(f"There is no account {name!r}.")
            if revoking:
                self._database.change(sa.delete(tokens).filter_by(account=name, purpose=revoking))
            log_event(self._database, _OPERATOR, action, name)


def _spelled(name: str) -> str:
    return name.strip().casefold()


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters.")
    return _HASHER.hash(password)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
