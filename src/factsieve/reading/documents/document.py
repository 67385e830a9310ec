"""What every document reader gives, and what they all watch for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from factsieve.errors import InputError

_SHORT = 700
_A_CLAIM = 36
_FULL_LINE = 0.6
_ENDS_A_SENTENCE = re.compile(r"""[.!?。！？:：]["'”’」)]*$""")
_UNSPACED = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
# The first of each pair is a whole title; the second, words addressed to the visitor.
_WALLS = {
    "a login wall or paywall": (
        r"log ?in(to .*)?|sign ?(in|up)|(log ?in|sign ?in) (to|or|required).*|subscribe( now| to .*)?"
        r"|登[录錄入]|.{0,6}[请請]登[录錄入]",
        r"\b(log ?in|sign ?(in|up)|subscribe|register|create an account)( now| or [\w ]{1,25})? to "
        r"(continue|keep reading|(read|view|see) (more|this|the (full|rest)))|^log ?into "
        r"|you (must|need to) (be )?(log(ged)? ?in|sign(ed)? ?in|subscribe)|for subscribers only"
        r"|only available to subscribers|[请請]先?登[录錄入]\W*$|登[录錄入][后後](查看|继续|繼續|阅读|閱讀)",
    ),
    "an error page": (
        r"(error:? ?|http )?[45]\d\d( error)?|([45]\d\d:? )?((page|file) )?not found!?|error"
        r"|(40\d )?(forbidden|access denied)|.{0,6}(页面不存在|頁面不存在|出错了)"
        r"|(5\d\d )?(internal server error|bad gateway|service (temporarily )?unavailable)",
        r"(the|this) (page|post|content|article|url)[\w' ]{0,35} (could not|cannot|can't|was not|isn't|is not"
        r"|is no longer) (be )?(found|available)|(the|this) page[\w' ]{0,35} (does not|doesn't) exist"
        r"|(couldn't|could not|can't|cannot) find (the|that|this) page|(页面|頁面|内容)(不存在|已被?删除)",
    ),
    "a check for robots, scripts or cookies": (
        r"just a moment\W*|attention required!?|are you a (robot|human)\??|before you continue.*|(安全|人机)验证",
        r"(please |you need to )enable (javascript|cookies)|enable javascript and|checking your browser"
        r"|javascript is (required|disabled|not available)|verify(ing)? (that )?you are (a )?human",
    ),
}


class UnreadableDocumentError(InputError):
    """One such file does not stop a folder."""


@dataclass
class Document:
    text: str
    title: str | None = None
    author: str | None = None
    publisher: str | None = None
    url: str | None = None
    date: str | None = None
    from_image: bool = False


def wall_in(title: str | None, text: str, *, teasers_count: bool = True) -> str | None:
    """What stands in the place of the content, if anything does.

    A few words before a paywall are not the article. On a screenshot, they are the post that the user means.
    """
    said = text.casefold().replace("’", "'").strip()
    if len(said) > 3 * _SHORT:
        return None
    headings = re.split(r" [-|–—·/•] |[|_]|: ", (title or "")[:_SHORT].casefold()) + said.splitlines()[:1]
    sentences = re.split(r"(?<=[.!?])\s+|[\n。！？]+", said)
    for kind, (titles, addresses) in _WALLS.items():
        rest = [sentence for sentence in sentences if not re.search(addresses, sentence)]
        has_post = not teasers_count and any(_width(sentence) >= _A_CLAIM for sentence in rest)
        titled = any(re.fullmatch(titles, heading.strip()) for heading in headings)
        if (titled or (len(rest) < len(sentences) and len(said) < _SHORT)) and not has_post:
            return kind
    return None


def unwrap(lines: Iterable[str]) -> str:
    """Join the lines that only the edge of a page or a screen broke."""
    filled = [" ".join(line.split()) for line in lines if line.strip()]
    widest, parts = max(map(_width, filled), default=0), []
    for line, following in zip(filled, [*filled[1:], ""], strict=False):
        runs_on = following[:1].islower() or _width(line) >= _FULL_LINE * widest
        gap = "" if _UNSPACED.match(line[-1]) or line.endswith("-") else " "
        parts += [line, gap if runs_on and not _ENDS_A_SENTENCE.search(line[-8:]) else "\n"]
    return "".join(parts).strip()


def _width(line: str) -> int:
    return len(line) + len(_UNSPACED.findall(line))
