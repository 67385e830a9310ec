"""SLIM on ReCOVery: `full` against a limited view over three seeds, or the paper's experiments with one."""

from pathlib import Path

from common import parser, show_messages, split_file

from factsieve.study import study

PAPER_VIEWS = [
    "title",
    "author",
    "ner",
    "pos",
    "keywords",
    "keywords+title",
    "keywords+author",
    "keywords+ner",
]
TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
RUNS = {
    "seeds": {"views": ["lead+title"], "shares": [0.15], "seeds": [0, 1, 2]},
    "paper": {"views": PAPER_VIEWS, "shares": [0.1, 0.2, 0.3], "encoder": TINY_BERT, "epochs": 2, "precision": "full"},
}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("run", choices=RUNS)
    arguments.add_argument("out", type=Path, help="the study's folder; a second run resumes it")
    given = arguments.parse_args()
    show_messages()
    train, val, test = (split_file(given.data, "recovery", split) for split in ("train", "val", "test"))
    print(study(train, given.out, val=val, test=test, encoder_layers=1, **RUNS[given.run]).markdown())


if __name__ == "__main__":
    main()
