"""Wrong verdicts, as a share of all items, when the screen meets a data set it was not trained on."""

import tempfile
from pathlib import Path

from common import parser, print_table, share, split_file, train_screen, with_interval

from factsieve.evaluating import evaluate

TRAINED_ON = ("constraint", "recovery")
RUN_ON = (
    *((name, "test") for name in ("constraint", "recovery", "liar", "averitec", "politifact")),
    ("politifact", "test_restyled_a"),
    ("politifact", "test_restyled_b"),
    ("fakenews_es", "test"),
    ("weibo21", "test"),
)


def main() -> None:
    data = parser(__doc__).parse_args().data
    rows = []
    for source in TRAINED_ON:
        with tempfile.TemporaryDirectory() as folder:
            model = train_screen(data, source, Path(folder))
        for name, split in RUN_ON:
            report = evaluate(split_file(data, name, split), model=model)
            wrong = round(report.n * report.coverage * (report.error_rate or 0))
            errors = share([row < wrong for row in range(report.n)])
            rows.append([source, f"{name} {split}", report.n, with_interval(report, "coverage"), errors])
    print_table(["trained on", "run on", "items", "answered", "wrong, of all items"], rows)


if __name__ == "__main__":
    main()
