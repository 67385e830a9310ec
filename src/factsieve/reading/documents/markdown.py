"""Markdown, without its markup."""

import html
import re

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from factsieve.reading.documents.document import Document

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.{1,5000}?)\n---[ \t]*\n", re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")
_PIECES = {"softbreak": " ", "hardbreak": "\n"}


def read_markdown(source: str) -> Document:
    about: dict[str, str] = {}
    if (front := _FRONT_MATTER.match(source)) and (about := _fields(front[1])):
        source = source[front.end() :]
    tokens = MarkdownIt().enable("table").parse(source)
    lines = list(filter(None, map(_text, tokens)))
    heading = lines[0] if lines and tokens[0].tag == "h1" else None
    return Document("\n".join(lines), about.get("title", heading), about.get("author"), date=about.get("date"))


def _fields(front_matter: str) -> dict[str, str]:
    try:
        found = yaml.load(front_matter, yaml.BaseLoader)  # builds nothing but strings, lists and dicts
    except yaml.YAMLError, RecursionError:
        return {}
    pairs = found.items() if isinstance(found, dict) else ()
    return {key.casefold(): value for key, value in pairs if isinstance(value, str)}


def _text(token: Token) -> str:
    if token.type in ("fence", "code_block"):
        return token.content.strip()
    if token.type == "html_block":
        return " ".join(html.unescape(_TAG.sub(" ", token.content)).split())
    pieces = token.children or []
    return "".join(
        each.content if each.type in ("text", "code_inline") else _PIECES.get(each.type, "") for each in pieces
    )
