"""How often the screen is right, and how much it answers within the default error budget."""

import tempfile
from pathlib import Path

from common import parser, print_table, split_file, train_screen, with_interval

from factsieve.evaluating import evaluate

METRICS = ("accuracy", "macro_f1", "coverage", "error_rate", "error_rate_fake", "error_rate_real")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sets", nargs="+", default=["weibo21", "recovery", "constraint"])
    options.add_argument("--split", default="test")
    arguments = options.parse_args()

    rows = []
    for name in arguments.sets:
        with tempfile.TemporaryDirectory() as folder:
            model = train_screen(arguments.data, name, Path(folder))
            report = evaluate(split_file(arguments.data, name, arguments.split), model=model)
        figures = [with_interval(report, metric) for metric in METRICS]
        rows.append([name, report.n, report.repeats_of_training, *figures, f"{report.ece:.3f}"])
    print_table(["set", "items", "repeats of training", *METRICS, "ece"], rows)


if __name__ == "__main__":
    main()
