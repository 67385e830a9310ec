"""Templates, and what they may call."""

import re
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from factsieve.net.addresses import is_link
from factsieve.presenting import phrases
from factsieve.text.printable import one_line
from factsieve.types import DEVIANT_BELOW, domain_of
from factsieve.web import describing
from factsieve.web.marking import LONGEST_SHOWN, marked

LIVE = "application/x-ndjson"
_FLAG = re.compile(r"--(text-column|title-column|label-column|fake-label)")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("factsieve.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(
    phrases=phrases, describing=describing, marked=marked, longest_shown=LONGEST_SHOWN, deviant_below=DEVIANT_BELOW
)
_TEMPLATES.filters.update(one_line=one_line, domain=domain_of, number="{:,}".format, percent="{:.1%}".format)
_TEMPLATES.tests.update(link=is_link)


def is_live(request: Request) -> bool:
    """Whether the page's script sent a form, and will show what comes back in place."""
    return request.headers.get("accept") == LIVE


def in_the_pages_words(message: str) -> str:
    return _FLAG.sub(lambda flag: f"“{flag[1].replace('-', ' ').capitalize()}” under Columns", message)


def render(request: Request, template: str, *, status: int = 200, **values: Any) -> Response:
    def query_with(**changes: Any) -> str:
        merged = dict(request.query_params) | changes
        return "?" + urlencode({name: value for name, value in merged.items() if value not in (None, "")})

    shared = {
        "account": request.state.account,
        "shared": request.app.state.accounts,
        "settings": request.app.state.newsroom.settings,
        "menu": request.app.state.newsroom.menu,
        "path": request.scope["path"],
        "query": request.query_params,
        "query_with": query_with,
        "status": status,
    }
    page = _TEMPLATES.get_template(f"{template}.html").render(shared | values)
    return HTMLResponse(page.encode(errors="replace"), status)
