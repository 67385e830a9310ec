"""A web site on loopback."""

import json
import threading
from contextlib import contextmanager
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Request(NamedTuple):
    path: str
    params: dict
    headers: Message
    body: dict | None


@contextmanager
def site(answer):
    """`answer` takes a Request, and gives a body or a (status, body, headers) triple. A dict is sent as JSON."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address, length = urlsplit(self.path), int(self.headers["Content-Length"] or 0)
            sent = json.loads(self.rfile.read(length)) if length else None
            requests.append(request := Request(address.path, dict(parse_qsl(address.query)), self.headers, sent))
            reply = answer(request)
            status, content, headers = reply if isinstance(reply, tuple) else (200, reply, {})
            kind = "application/json" if isinstance(content, dict) else "text/html"
            content = json.dumps(content) if isinstance(content, dict) else content
            body = content.encode() if isinstance(content, str) else content
            self.send_response(status)
            for name, value in ({"Content-Type": kind, "Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a client that gave up has hung up
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", requests
        try:
            yield server
        finally:
            server.shutdown()


def article(text, title="Local news", head=""):
    menu = "<nav><a href='/'>Home</a> <a href='/login'>Log in</a></nav>"
    return f"<html><head><title>{title}</title>{head}</head><body>{menu}<article><p>{text}</p></article></body></html>"
