"""A matplotlib chart as SVG that can stand inside any page."""

import io
import re
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from factsieve.text.printable import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK = "#010203"
"""Stands for the page's text colour, so that a chart suits a light page and a dark one."""
COLOURS = ("#2f7fd6", "#e0701a", "#1a9e77", "#c2569b", "#a08a1c", "#8a70d6", "#d6494f", "#6f8796")
_MARKERS = "osD^vPX"
_DASHES = ("-", "--", "-.", ":")
_LONGEST_NAME = 64
_WIDTH, _HEIGHT, _LEGEND_LINE = 5.2, 3.5, 0.21
_STYLE = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK),
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.linewidth": 0.6, "axes.grid": True},
    **{"grid.color": INK, "grid.alpha": 0.12, "lines.linewidth": 1.6, "font.size": 10, "svg.fonttype": "none"},
}
# matplotlib's settings belong to the whole process.
_DRAWING = threading.Lock()


def style_of(number: int) -> dict[str, Any]:
    """Series differ in shape as well as in colour, for print and for colour-blind readers."""
    shapes = {"marker": _MARKERS[number % len(_MARKERS)], "linestyle": _DASHES[number % len(_DASHES)]}
    return {"color": COLOURS[number % len(COLOURS)], **shapes}


def chart(title: str, names: Sequence[str], draw: Callable[[Axes], None]) -> str:
    """What `draw` puts on the axes, above a legend that gives the nth name `style_of(n)`."""
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    # matplotlib would read a name as mathematics, or lack its letters. It lays out a stand-in instead.
    legend = {f"series {number}": one_line(name, _LONGEST_NAME) for number, name in enumerate(names)}
    written = io.StringIO()
    with _DRAWING, style.context(["default", _STYLE | {"svg.hashsalt": title}]):
        figure = Figure((_WIDTH, _HEIGHT + _LEGEND_LINE * len(names)), layout="constrained")
        draw(figure.add_subplot())
        if legend:
            keys = [Line2D([], [], markersize=5, **style_of(number)) for number in range(len(names))]
            figure.legend(keys, list(legend), loc="outside lower left", frameon=False, fontsize=9, handlelength=3)
        figure.savefig(written, format="svg", transparent=True)
    return _for_a_page(written.getvalue().replace(INK, "currentColor"), title, legend)


def _for_a_page(document: str, title: str, legend: dict[str, str]) -> str:
    """With no style sheet, style attribute or needless id, which could clash with the page or its security policy."""
    root = ElementTree.fromstring(document)
    used_ids = set(re.findall(r'(?:href="|url\()#([\w-]+)', document))
    for element in list(root.iter()):
        element.tag = _without_namespace(element.tag)
        element[:] = [child for child in element if _without_namespace(child.tag) not in ("style", "metadata")]
        attributes = {_without_namespace(name): value for name, value in element.items()}
        attributes |= _as_attributes(attributes.pop("style", ""))
        element.attrib = {name: value for name, value in attributes.items() if name != "id" or value in used_ids}
        if element.tag == "text":
            element.text = legend.get(element.text or "", element.text)
    page_wide = {"font-family": "system-ui, sans-serif", "stroke-linejoin": "round"}
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "aria-label": title, **page_wide}
    return ElementTree.tostring(root, encoding="unicode")


def _as_attributes(style: str) -> dict[str, str]:
    declared = dict(re.findall(r"([\w-]+): ([^;]+)", style))
    declared.pop("font-family", None)
    # Before 3.10, matplotlib writes the shorthand, which has no attribute.
    if size := re.search(r"[\d.]+px", declared.pop("font", "")):
        declared["font-size"] = size[0]
    return declared


def _without_namespace(name: str) -> str:
    return name.rpartition("}")[2]
