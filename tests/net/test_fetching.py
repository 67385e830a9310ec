"""The guard runs on an injected resolver and transport, so that nothing is sent beyond loopback."""

import contextlib
import gzip
import ipaddress
import socket
import threading
import time

import httpx2 as httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factsieve.net.addresses import is_public
from factsieve.net.fetching import Fetcher, FetchError
from tests.sites import site

PUBLIC = "93.184.216.34"


def fetcher(addresses, answer=lambda request: httpx.Response(200, text="Hello")):
    sent = []
    transport = httpx.MockTransport(lambda request: sent.append(request) or answer(request))
    return Fetcher(resolver=addresses, transport=transport), sent


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "169.254.0.9", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "fd00::1", "fe80::1"],
)
def test_a_strangers_link_to_a_private_address_is_never_sent(address):
    client, sent = fetcher(lambda host: [PUBLIC, address])
    with pytest.raises(FetchError, match="private address"):
        client.get("https://news.example/story", from_stranger=True)
    assert sent == []


@given(st.ip_addresses(v=4), st.sampled_from(["::ffff:{}", "64:ff9b::{}"]))
def test_an_ipv4_address_is_judged_alike_inside_an_ipv6_one(address, form):
    assert is_public(str(ipaddress.ip_address(form.format(address)))) == is_public(str(address))


@pytest.mark.parametrize("from_stranger", [True, False])
@pytest.mark.parametrize(
    "target", ["http://inside.example/admin", "http://www.news.example:8080/", "file:///notes.txt"]
)
def test_a_redirect_cannot_lead_inside(from_stranger, target):
    client, sent = fetcher(
        lambda host: [PUBLIC if host == "news.example" else "10.0.0.5"],
        lambda request: httpx.Response(302, headers={"Location": target}),
    )
    with pytest.raises(FetchError, match=r"private address|Only http"):
        client.get("https://news.example/story", from_stranger=from_stranger)
    assert len(sent) == 1


def test_the_address_that_was_checked_is_the_one_connected_to():
    answers = iter([[PUBLIC], ["127.0.0.1"]])
    client, sent = fetcher(
        lambda host: next(answers), lambda request: httpx.Response(302, headers={"Location": "/again"})
    )
    with pytest.raises(FetchError, match="private address"):
        client.get("https://news.example:8443/story", from_stranger=True)
    (request,) = sent
    assert (request.url.host, request.headers["Host"]) == (PUBLIC, "news.example:8443")
    assert request.extensions["sni_hostname"] == "news.example"


def test_the_users_own_link_may_be_local_but_a_strangers_may_not():
    with site(lambda request: "Hello" if request.path == "/b" else (301, "", {"Location": "/b"})) as server:
        assert Fetcher().get(f"{server.url}/a").body == b"Hello"
        with pytest.raises(FetchError, match="private address"):
            Fetcher().get(f"{server.url}/a", from_stranger=True)
    assert [request.path for request in server.requests] == ["/a", "/b"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda request: (302, "", {"Location": "/"}), "more than 5 times"),
        (lambda request: (200, b"x" * 3_000_000, {}), "over 2 MB"),
        (lambda request: (200, gzip.compress(bytes(50_000_000)), {"Content-Encoding": "gzip"}), "over 2 MB"),
    ],
)
def test_limits(answer, message):
    with site(answer) as server, pytest.raises(FetchError, match=message):
        Fetcher().get(server.url, limit=2_000_000)


def test_a_slow_or_closed_site_is_named():
    with site(lambda request: time.sleep(0.5) or "") as server, pytest.raises(FetchError, match="did not answer"):
        Fetcher(timeout=0.1).get(server.url)
    with pytest.raises(FetchError, match=r"Cannot reach 127\.0\.0\.1"):
        Fetcher().get(server.url)


def test_headers_that_never_end_do_not_hold_a_request():
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def trickle():
            with listener.accept()[0] as connection, contextlib.suppress(OSError):
                connection.sendall(b"HTTP/1.1 200 OK\r\n")
                for _ in range(200):
                    time.sleep(0.05)
                    connection.sendall(b"A: b\r\n")
                connection.sendall(b"Content-Length: 0\r\n\r\n")

        threading.Thread(target=trickle).start()
        with pytest.raises(FetchError, match="did not answer"):
            Fetcher(timeout=0.5).get(f"http://127.0.0.1:{listener.getsockname()[1]}")
