"""Rows that repeat one another: across files, within a file, and under both labels."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from factsieve.auditing.findings import MOST_EXAMPLES, Finding, Kind
from factsieve.auditing.rows import Rows, first_alike
from factsieve.text.printable import one_line

_LONGEST_QUOTE = 70


def find_repeats(rows: Rows) -> Iterator[Finding]:
    files = [np.flatnonzero(rows.file_of == number) for number in range(len(rows.names))]
    for name, own in zip(rows.names, files, strict=True):
        exact, near = rows.first_exact[own], rows.first_near[own]
        if np.any(repeats := near < own[0]):
            originals = np.where(exact < own[0], exact, near)[repeats]
            others = " or ".join(rows.names[number] for number in np.unique(rows.file_of[originals]))
            pairs = zip(own[repeats], originals, strict=True)
            yield _repeating(rows, "overlap", f"{name}: rows that repeat {others}", repeats, exact < own[0], pairs)
    for name, own in zip(rows.names, files, strict=True):
        exact, near = (own[first_alike(firsts[own])] for firsts in (rows.first_exact, rows.first_near))
        if np.any(repeats := near < own):
            pairs = zip(own[repeats], np.where(exact < own, exact, near)[repeats], strict=True)
            yield _repeating(
                rows, "duplicates", f"{name}: rows that repeat an earlier one", repeats, exact < own, pairs
            )


def find_conflicts(rows: Rows) -> Iterator[Finding]:
    exact, near = (_under_both_labels(firsts, rows.labels) for firsts in (rows.first_exact, rows.first_near))
    if not len(near):
        return
    involved = int(np.sum(np.isin(rows.first_near, rows.first_near[near[:, 0]]) & (rows.labels != 0)))
    only_near = near[~np.isin(rows.first_near[near[:, 0]], rows.first_near[exact[:, 0]])]
    exactly = len(near) - len(only_near)
    yield Finding(
        kind="conflicts",
        summary=f"Texts labelled both fake and real: {len(near):,}, in {involved:,} rows; "
        f"{exactly:,} exact and {len(only_near):,} near.",
        figures={"texts": len(near), "rows": involved, "exact": exactly, "near": len(only_near)},
        examples=[
            f"{rows.place(fake)} is fake, {rows.place(real)} is real: {_quote(rows, fake)}"
            for fake, real in np.vstack([exact, only_near])[:MOST_EXAMPLES]
        ],
    )


def _repeating(
    rows: Rows,
    kind: Kind,
    what: str,
    repeats: NDArray[np.bool_],
    is_exact: NDArray[np.bool_],
    pairs: Iterable[tuple[int, int]],
) -> Finding:
    count, exact, share = int(repeats.sum()), int(is_exact.sum()), float(repeats.mean())
    copy_of = {original: copy for copy, original in pairs}
    return Finding(
        kind=kind,
        summary=f"{what}: {count:,} of {len(repeats):,} ({share:.1%}); {exact:,} exact and {count - exact:,} near.",
        figures={"rows": count, "share": share, "exact": exact, "near": count - exact},
        examples=[
            f"{rows.place(copy)} repeats {rows.place(original)}: {_quote(rows, copy)}"
            for original, copy in list(copy_of.items())[: MOST_EXAMPLES // 2]
        ],
    )


def _under_both_labels(groups: NDArray[np.int64], labels: NDArray[np.int64]) -> NDArray[np.int64]:
    """A fake row and a real row of each group that has both."""
    fakes, reals = np.flatnonzero(labels > 0), np.flatnonzero(labels < 0)
    _, in_fakes, in_reals = np.intersect1d(groups[fakes], groups[reals], return_indices=True)
    return np.column_stack([fakes[in_fakes], reals[in_reals]])


def _quote(rows: Rows, row: int) -> str:
    item = rows.items[row]
    return "(private)" if item.private else f"“{one_line(item.content, _LONGEST_QUOTE)}”"
