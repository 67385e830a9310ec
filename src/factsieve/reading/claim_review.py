"""schema.org's ClaimReview, and the shape in which Google's Fact Check Tools give it."""

import re
from collections.abc import Iterator
from typing import Any

from factsieve.reading.columns import usual_columns
from factsieve.reading.labels import label_of_rating
from factsieve.types import Item, Label

_WORST, _BEST = 1, 5
_NUMBER = re.compile(r"-?\d{1,9}(\.\d+)?")


def review_rows(document: Any) -> list[dict[str, Any]]:
    """Every review, however it is wrapped: alone, in lists, under @graph, in a feed or in Google's reply."""
    return [_row(review) for review in _reviews(document)]


def as_claim_review(case: Item) -> dict[str, Any]:
    """Only fake and real have a place on the scale. Other ratings go out in words alone."""
    rating: dict[str, Any] = {"@type": "Rating"}
    # A code such as 1, or a word that only --fake-label explained, means nothing to another reader.
    plain = case.rating and label_of_rating(case.rating) == case.label
    rating["alternateName"] = case.rating if plain or not case.label else "False" if case.label == "fake" else "True"
    if case.label:
        rating |= {"ratingValue": _WORST if case.label == "fake" else _BEST, "worstRating": _WORST, "bestRating": _BEST}
    review = {
        "@context": "https://schema.org",
        "@type": "ClaimReview",
        "claimReviewed": case.text,
        "reviewRating": rating,
        "name": case.title,
        "url": case.url,
        "datePublished": case.date and case.date.isoformat(),
        "expires": case.expires and case.expires.isoformat(),
        "author": case.publisher and {"@type": "Organization", "name": case.publisher},
        "itemReviewed": {"@type": "Claim"}
        | ({"author": {"@type": "Person", "name": case.author}} if case.author else {}),
    }
    return {key: value for key, value in review.items() if value}


def _reviews(document: Any) -> Iterator[dict[str, Any]]:
    waiting = [document]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += reversed(node)
        elif not isinstance(node, dict):
            continue
        elif ("claimReviewed" in node and "reviewRating" in node) or "ClaimReview" in _listed(node.get("@type")):
            yield node
        elif isinstance(node.get("claimReview"), list):
            yield from (_from_google(node, review) for review in node["claimReview"] if isinstance(review, dict))
        else:
            waiting += reversed([value for value in node.values() if isinstance(value, dict | list)])


def _from_google(claim: dict[str, Any], review: dict[str, Any]) -> dict[str, Any]:
    return {
        "claimReviewed": claim.get("text"),
        "itemReviewed": {"author": claim.get("claimant")},
        "reviewRating": review.get("textualRating"),
        "name": review.get("title"),
        "url": review.get("url"),
        "author": review.get("publisher"),
        "datePublished": review.get("reviewDate"),
    }


def _row(review: dict[str, Any]) -> dict[str, Any]:
    claim, label_and_rating = _text(review.get("claimReviewed")), _rating(_first(review.get("reviewRating")))
    reviewed = _first(review.get("itemReviewed"))
    return {
        "text": claim,
        # With no claim the headline would be taken for it, and a headline mostly says the opposite.
        "title": claim and _text(review.get("name") or review.get("headline") or review.get("title")),
        **dict(zip(("label", "rating"), label_and_rating, strict=True)),
        "url": _text(review.get("url")),
        "publisher": _text(review.get("author") or review.get("publisher")),
        "author": _text(reviewed.get("author")) if isinstance(reviewed, dict) else None,
        "date": _text(review.get("datePublished")),
    } | {key: review[key] for field in ("private", "expires") for key in usual_columns(field, review)}


def _rating(given: Any) -> tuple[Label | None, str | None]:
    """Words outrank the number. A number counts only at an end of a scale that is stated."""
    rating = given if isinstance(given, dict) else {"alternateName": given}
    written = (_text(rating.get(key)) for key in ("alternateName", "name", "@value", "ratingValue"))
    if words := next((each for each in written if each and not _NUMBER.fullmatch(each)), None):
        return label_of_rating(words), words
    value, worst, best = (_number(rating.get(key)) for key in ("ratingValue", "worstRating", "bestRating"))
    if value is None or worst is None or best is None or worst == best:
        return None, None
    label: Label | None = "fake" if value == worst else "real" if value == best else None
    return label, f"{value:g} on a scale from {worst:g} (false) to {best:g} (true)"


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _first(value: Any) -> Any:
    return next(iter(_listed(value)), None)


def _text(value: Any) -> str | None:
    value = _first(value)
    if isinstance(value, dict):
        value = _first(value.get("@value") or value.get("name") or value.get("site"))
    return str(value).strip() or None if isinstance(value, str | int | float) else None


def _number(value: Any) -> float | None:
    return float(text) if (text := _text(value)) and _NUMBER.fullmatch(text) else None
