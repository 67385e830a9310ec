"""Verdicts from evidence alone, with no training: AVeriTeC's claims, and real articles beside its evidence."""

import shutil

from common import library_of, own_peak_gigabytes, parser_with_libraries, print_table, read_rows, share, split_file

from factsieve import Checker, Item, Library, read_items


def verdicts(library: Library, items: list[Item]) -> list[str | None]:
    return [result.verdict for result in Checker(library=library, as_of="item").check_many(items)]


def answer_rows(name: str, library: Library, claims: list[Item]) -> list[list[str]]:
    pairs = list(zip((claim.label for claim in claims), verdicts(library, claims), strict=True))
    answered = [(label, verdict) for label, verdict in pairs if label and verdict != "unverified"]
    return [
        [f"{name}: fake or real claims answered", share([v != "unverified" for label, v in pairs if label])],
        [f"{name}: wrong among those", share([label != verdict for label, verdict in answered])],
        [
            f"{name}: other claims given a verdict",
            share([v != "unverified" for label, v in pairs if not label]),
        ],
    ]


def claim_of(passage: dict) -> str:
    """`data get` writes a claim's id, and then the passage's number."""
    return passage.get("claim_id") or passage["id"].rpartition("-")[0]


def main() -> None:
    given = parser_with_libraries(__doc__).parse_args()
    claims = list(read_items(split_file(given.data, "averitec", "test"), labels=True))
    evidence = read_rows(split_file(given.data, "averitec", "evidence"))
    whole = library_of(given.libraries / "averitec", evidence, "evidence")
    rows = answer_rows("With titles", whole, claims)

    untitled = [row | {"title": None} for row in evidence]
    rows += answer_rows("No titles", library_of(given.libraries / "untitled", untitled, "evidence"), claims)

    true = [claim for claim in claims if claim.label == "real"]
    ids = {claim.id for claim in true}
    folder = given.libraries / "others"
    if not folder.exists():  # the index is keyed by content, so a copy spares embedding again
        shutil.copytree(given.libraries / "averitec" / "index", folder / "index")
    others = library_of(folder, [row for row in evidence if claim_of(row) not in ids], "evidence")
    rows.append(
        [
            "True claims called fake, own evidence removed",
            share([v == "fake" for v in verdicts(others, true)]),
        ]
    )

    articles = read_items(split_file(given.data, "recovery", "test"), labels=True)
    real = [article for article in articles if article.label == "real"]
    rows.append(["Real ReCOVery articles called fake", share([v == "fake" for v in verdicts(whole, real)])])
    rows.append(["Peak memory", f"{own_peak_gigabytes():.2f} GB"])
    print_table(["measure", "result"], rows)


if __name__ == "__main__":
    main()
