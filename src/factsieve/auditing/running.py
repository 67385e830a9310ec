"""Running every check of an audit."""

from collections.abc import Sequence
from pathlib import Path

from factsieve import progress
from factsieve.auditing.fields import find_telling_fields
from factsieve.auditing.findings import Audit, AuditedFile
from factsieve.auditing.phrases import find_telling_phrases, phrases_too_rare_to_test
from factsieve.auditing.repeats import find_conflicts, find_repeats
from factsieve.auditing.rows import Rows
from factsieve.errors import InputError
from factsieve.reading import USUAL_COLUMNS, Columns, Source, load_labelled
from factsieve.text.printable import one_line
from factsieve.types import Item

_FEWEST_OF_A_LABEL = 20


def audit(*sources: Source, columns: Columns = USUAL_COLUMNS) -> Audit:
    """Look for repeats, conflicting labels and giveaways. Name the training data first, then what you test on."""
    if not sources:
        raise InputError("There is nothing to audit. Give one or more labelled files.")
    if any(isinstance(source, list | tuple) and source and isinstance(source[0], str | Path) for source in sources):
        raise InputError("Give each file as an argument of its own: audit(train, test).")
    with progress.task("Auditing", len(sources) + 2) as advance:
        names, files = _names(sources), []
        for name, source in zip(names, sources, strict=True):
            files.append(load_labelled(source, columns))
            if not files[-1]:
                raise InputError(f"{name} has no rows.")
            advance(1)
        rows = Rows(names, files)
        findings, skipped = [*find_repeats(rows), *find_conflicts(rows)], []
        advance(1)
        chosen = rows.distinct_labelled()
        is_fake = rows.labels[chosen] > 0
        fakes, reals = is_fake.sum(), (~is_fake).sum()
        if min(fakes, reals) < _FEWEST_OF_A_LABEL:
            skipped.append(
                f"Fields and phrases were not tested: that takes {_FEWEST_OF_A_LABEL} distinct rows of each label, "
                f"and there are {fakes:,} fake and {reals:,} real."
            )
        else:
            findings += find_telling_fields(rows, chosen)
            findings += find_telling_phrases([rows.items[row] for row in chosen], is_fake)
            skipped += phrases_too_rare_to_test(int(min(fakes, reals)))
        advance(1)
    return Audit(files=list(map(_described, names, files, strict=True)), findings=findings, skipped=skipped)


def _names(sources: Sequence[Source]) -> list[str]:
    """File names, with their folders only where two are alike."""
    paths = [Path(each if isinstance(each, str | Path) else f"data {at}") for at, each in enumerate(sources, start=1)]
    are_distinct = len({path.name for path in paths}) == len(paths)
    return [one_line(path.name if are_distinct else str(path), 200) for path in paths]


def _described(name: str, items: Sequence[Item]) -> AuditedFile:
    labels = [item.label for item in items]
    return AuditedFile(name=name, rows=len(items), fake=labels.count("fake"), real=labels.count("real"))
