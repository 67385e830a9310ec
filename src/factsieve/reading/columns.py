"""Which column holds what."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from factsieve.errors import InputError
from factsieve.reading.rows import listing


@dataclass(frozen=True)
class Columns:
    """The user's word on a file's columns. Those left out are found by their usual names."""

    text: str | None = None
    title: str | None = None
    label: str | None = None
    fake_label: str | None = None
    """The label that means fake, or several with commas between."""


USUAL_COLUMNS = Columns()
RATING_NAMES = "rating verdict ruling textualrating veracity 评级 结论"
# Spelled as `plain_name` gives them. The first name of each field is preferred to the others.
USUAL_NAMES = {
    field: names.split()
    for field, names in {
        "text": "text content body tweet claim statement article post message fulltext tweettext articletext "
        "claimtext claimreviewed news texto 内容 正文 文本 內容",
        "title": "title headline 标题 標題 titulo título",
        "label": f"label class target isfake fake labels {RATING_NAMES} 标签 標籤 etiqueta",
        "id": "id uid uuid tweetid postid newsid articleid 编号 unnamed0",
        "url": "url link 链接",
        "date": "date published publishdate publisheddate publishedat datepublished pubdate createdat "
        "timestamp 日期 时间 发布时间 fecha time",
        "author": "author authors speaker claimant 作者",
        "publisher": "publisher source outlet 来源",
        "category": "category topic subject 类别",
        "rating": RATING_NAMES,
        "kind": "kind",
        "expires": "expires",
        "private": "private",
    }.items()
}
FLAGGED_FIELDS = ("text", "title", "label")


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


def known_names(columns: Columns, fields: Collection[str] = USUAL_NAMES.keys()) -> set[str]:
    """The plain names under which these fields would be found."""
    given = [getattr(columns, field) for field in FLAGGED_FIELDS if field in fields]
    return {plain_name(name) for name in given if name} | {name for f in fields for name in USUAL_NAMES[f]}


def named_column(name: str, names: Collection[str]) -> str | None:
    if name in names:
        return name
    return next((other for other in names if plain_name(other) == plain_name(name)), None)


def usual_columns(field: str, names: Iterable[str]) -> list[str]:
    """The columns that go by one of the field's usual names, likeliest first."""
    usual = USUAL_NAMES[field]
    found = [name for name in names if plain_name(name) in usual]
    return sorted(found, key=lambda name: usual.index(plain_name(name)))


def find_columns(source: str, names: list[str], columns: Columns, fields: Iterable[str]) -> dict[str, str]:
    """Map each of the fields that the file has to its column."""
    given = {field: getattr(columns, field) for field in fields if getattr(columns, field, None)}
    found = {}
    for field, name in given.items():
        if (column := named_column(name, names)) is None:
            raise InputError(f"{source} has no column {name!r} (--{field}-column). It has: {listing(names)}.")
        found[field] = column
    free = [name for name in names if name not in found.values()]
    for field in fields:
        if field in given or not (candidates := usual_columns(field, free)):
            continue
        if field in FLAGGED_FIELDS and len(candidates) > 1 and plain_name(candidates[0]) != field:
            raise InputError(f"{source}: the {field} could be in {listing(candidates)}. Choose with --{field}-column.")
        found[field] = candidates[0]
    return found


def missing_column(source: str, field: str, names: list[str]) -> InputError:
    advice = f"Name it with --{field}-column, or give its number if there is no header."
    return InputError(f"{source} has no {field} column among {listing(names)}. {advice}")
