"""Listening."""

import gc
import logging
import socket
import sys
import threading
import webbrowser

import uvicorn

from factsieve.assembly import SEARCHING
from factsieve.errors import FactsieveError, InputError
from factsieve.net.addresses import is_loopback
from factsieve.newsroom.accounts import Accounts
from factsieve.newsroom.service import Newsroom
from factsieve.web.app import create_app

logger = logging.getLogger(__name__)

_SECONDS_TO_FINISH = 10


def needs_accounts(host: str, accounts: Accounts, *, asked: bool) -> bool:
    needed = asked or not is_loopback(host)
    if needed and not any(account.active for account in accounts.all()):
        raise InputError(
            f"Serving {'others' if asked else f'on {host}'} needs an account. "
            "Make one with: factsieve user add NAME --role admin"
        )
    return needed


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise FactsieveError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def announce(host: str, port: int, *, accounts: bool) -> str:
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    logger.info("Serving %s, %s. Stop with Ctrl-C.", address, "with accounts" if accounts else "for you alone")
    if not is_loopback(host):
        logger.warning("This is plain HTTP. Put a proxy with TLS in front, or passwords travel unencrypted.")
    return address


def serve(newsroom: Newsroom, host: str, port: int, *, accounts: bool = False, open_browser: bool = False) -> None:
    accounts = needs_accounts(host, newsroom.accounts, asked=accounts)
    if (default := newsroom.menu.choose()).method not in SEARCHING:
        logger.warning("The default method, %s, ignores reviews. To use them first, add --method auto.", default.method)
    config = uvicorn.Config(
        create_app(newsroom, accounts=accounts),
        log_level="warning",
        access_log=False,  # addresses hold what people search for
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    with listen(host, port) as listener:
        # Accepted connections inherit this. Without it, each reply waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = announce(host, listener.getsockname()[1], accounts=accounts)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        sys.setswitchinterval(0.001)  # a thread that returns from compiled code waits this long for its turn
        gc.freeze()  # or every full collection would go through all that was imported
        uvicorn.Server(config).run([listener])
