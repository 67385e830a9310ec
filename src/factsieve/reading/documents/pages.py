"""Web pages: the article in one, or the ClaimReviews that it carries."""

import html
import json
import logging
import warnings
from typing import Any

from factsieve.reading.documents.document import Document, UnreadableDocumentError, wall_in

with warnings.catch_warnings(action="ignore"):  # of SOCKS proxies, for a downloader that goes unused here
    import trafilatura

MAX_PAGE_CHARACTERS = 10_000_000
_MAX_ELEMENTS = 100_000
_LOGIN_FORM = "//input[@type='password'][ancestor::article or not(//article)]"
_FORM_ONLY = 400

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)


def read_page(source: str) -> Document:
    tree = _parse(source)
    title, has_password = tree.findtext(".//title"), bool(tree.xpath(_LOGIN_FORM))
    for menu in tree.xpath("//nav"):  # on a short page the extractor would keep it
        menu.drop_tree()
    # Guessing a date from the text would date an article by the events that it mentions.
    dates = {"extensive_search": False, "original_date": True}
    page = trafilatura.bare_extraction(tree, with_metadata=True, include_comments=False, date_extraction_params=dates)
    found: dict[str, Any] = page.as_dict() if isinstance(page, trafilatura.settings.Document) else {}
    text = (found.get("text") or "").strip()
    wall = "a login wall" if has_password and len(text) < _FORM_ONLY else wall_in(title, text)
    if wall:
        raise UnreadableDocumentError(f"it is {wall}, not an article")
    if not text:
        raise UnreadableDocumentError("it has no text; if scripts draw it, save it as a PDF or take a screenshot")
    return Document(text, found["title"], found["author"], found["sitename"], found["url"], found["date"])


def linked_data(source: str) -> list[Any]:
    found = []
    for script in _parse(source).xpath("//script[contains(translate(@type, 'LDJSON', 'ldjson'), 'ld+json')]"):
        try:
            found.append(json.loads(script.text or "", strict=False, object_hook=_unescaped))
        except ValueError, RecursionError:
            continue
    return found


def _unescaped(node: dict[str, Any]) -> dict[str, Any]:
    return {
        key: html.unescape(value) if isinstance(value, str) and key != "url" else value for key, value in node.items()
    }


def _parse(source: str) -> Any:
    if source.count("<") > 2 * _MAX_ELEMENTS:
        raise UnreadableDocumentError(f"it has over {_MAX_ELEMENTS:,} elements")
    tree = trafilatura.load_html(source if "<html" in source[:5000].lower() else f"<html><body>{source}</body></html>")
    if tree is None:
        raise UnreadableDocumentError("it is not HTML")
    return tree
