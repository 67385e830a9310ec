"""What every document reader gives, and what they all watch for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from factsieve.errors import InputError

_SHORT = 700
_FULL_LINE = 0.6
_ENDS_A_SENTENCE = re.compile(r"""[.!?。！？:：]["'”’」)]*$""")
_UNSPACED = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
# Each is a whole title, or a sentence addressed to the visitor. News that tells of such things matches neither.
_WALLS = {
    "a login wall or paywall": (
        r"log ?in|sign ?(in|up)|(log ?in|sign ?in) (to|or|required).*"
        r"|subscribe( now| to .*)?|登[录錄入]|.{0,6}[请請]登[录錄入]",
        r"(log ?in|sign ?(in|up)|subscribe|register|create an account)( now| or [\w ]{1,25})? to (continue"
        r"|read|view|see|keep)"
        r"|you (must|need to) (be )?(log|sign|subscribe)|for subscribers only|only available to subscribers"
        r"|[请請]先?登[录錄入]|登[录錄入][后後](查看|继续|繼續|阅读|閱讀)",
    ),
    "an error page": (
        r"(error:? ?|http )?[45]\d\d( error)?|([45]\d\d:? )?((page|file) )?not found!?|error"
        r"|(40\d )?(forbidden|access denied)"
        r"|(5\d\d )?(internal server error|bad gateway|service (temporarily )?unavailable)"
        r"|.{0,6}(页面不存在|頁面不存在|出错了)",
        r"(the|this) (page|post|content|article|url)[\w' ]{0,35} "
        r"(could not|cannot|can't|was not|isn't|is not|is no longer)"
        r" (be )?(found|available)|(the|this) page[\w' ]{0,35} (does not|doesn't) exist"
        r"|(页面|頁面|内容)(不存在|已被?删除)",
    ),
    "a check for robots, scripts or cookies": (
        r"just a moment\W*|attention required!?|are you a (robot|human)\??|before you continue.*|(安全|人机)验证",
        r"(please |you need to )enable (javascript|cookies)|enable javascript and"
        r"|javascript is (required|disabled|not available)"
        r"|verify(ing)? (that )?you are (a )?human|checking your browser",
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


def wall_in(title: str | None, text: str) -> str | None:
    """What stands in the place of the content, if anything does."""
    parts = [part.strip() for part in re.split(r" [-|–—·/•] |[|_]", (title or "")[:_SHORT].casefold())]
    said = " ".join(text.casefold().replace("’", "'").split())
    for kind, (titles, sentences) in _WALLS.items():
        titled = any(re.fullmatch(titles, part) for part in (*parts, said[:_SHORT]))
        if (titled and len(said) < 3 * _SHORT) or (len(said) < _SHORT and re.search(sentences, said)):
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
