"""Screenshots and scans, read by OCR in English and Chinese."""

import os
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from factsieve.reading.documents.document import Document, UnreadableDocumentError, unwrap

MAX_PIXELS = 40_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_STRIP, _CUT_WITHIN = 1900, 300
_MAX_STRIPS = 20
_MARGIN = 16
_reading = threading.Lock()


def read_image(path: Path) -> Document:
    too_large = UnreadableDocumentError(f"it has over {MAX_PIXELS:,} pixels")
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if image.format == "TIFF" and getattr(image, "n_frames", 1) > 1:
                raise UnreadableDocumentError("it has several pages; save it as a PDF")
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except OSError, ValueError, SyntaxError:
        raise UnreadableDocumentError("it is damaged, or not an image") from None
    return Document(
        recognise(Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)), from_image=True
    )


def recognise(image: Image.Image) -> str:
    if image.height > _MAX_STRIPS * _STRIP:
        raise UnreadableDocumentError(f"it is over {_MAX_STRIPS * _STRIP:,} pixels high")
    return unwrap([line for strip in _strips(image.convert("RGB")) for line in _lines(strip)])


def _strips(image: Image.Image) -> Iterator[Image.Image]:
    """A long screenshot would be shrunk past reading, so it is cut between its lines."""
    top, height = 0, max(_STRIP, image.width)
    while image.height - top > height:
        start = top + height - _CUT_WITHIN
        cut = start + int(
            np.asarray(image.crop((0, start, image.width, top + height)).convert("L")).std(axis=1).argmin()
        )
        yield image.crop((0, top, image.width, cut))
        top = cut
    yield image.crop((0, top, image.width, image.height))


def _lines(image: Image.Image) -> list[str]:
    if all(low == high for low, high in image.getextrema()):  # type: ignore[misc]
        return []
    with _reading:
        found = _engine()(ImageOps.expand(image, _MARGIN, image.getpixel((0, 0))))  # type: ignore[arg-type]
    lines: list[list[tuple[float, str]]] = []
    bottom = 0.0
    for box, text in sorted(zip(found.boxes, found.txts, strict=True), key=_middle) if found.txts else ():
        if not lines or box[:, 1].mean() > bottom:
            lines.append([])
            bottom = box[:, 1].max()
        lines[-1].append((box[:, 0].min(), text))
    return [" ".join(text for _, text in sorted(line)) for line in lines]


def _middle(found: tuple[np.ndarray, str]) -> float:
    return float(found[0][:, 1].mean())


@cache
def _engine() -> Any:
    """Its models come inside its package."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    # By default a short side is blown up, which makes a one-line image slow.
    size = {"Det.limit_type": "max", "Det.limit_side_len": 2000}
    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False, **size})
