"""The pages' words for methods, routes and what is missing."""

from factsieve.newsroom.menu import Choice
from factsieve.types import Citation, RouteStep, Verdict

METHODS = {
    "auto": ("Facts, then wording", "Earlier fact-checks, then documents, then the model."),
    "screen": ("Wording screen", "Instant. It checks no fact, and ignores the library."),
    "slim": ("SLIM encoder", "Reads the wording more closely. It ignores the library."),
    "rgpa": ("RGPA", "Routes by the quality of the cases and evidence that it finds."),
    "llm": ("Language model", "One direct question to the LLM."),
    "llm-gan": ("LLM-GAN", "The LLM with its learned strategy. It ignores the library."),
}
MISSING = {
    "no_match": "A fact-check of this very claim, or a document about the same event.",
    "conflict": "A person's judgement. Read the sources below, and decide which holds.",
    "mixed_rating": "A plain rating. The earlier fact-check is neither “true” nor “false”, so read it in full.",
    "unfamiliar": "A model that has learned from items like this one, or a source that settles it.",
    "unsure": "Stronger grounds. What was found points one way, but a verdict on it would be wrong too often.",
    "nothing_to_check": "A statement of fact. Paste the claim itself, not only a question or a link to it.",
    "outage": "An answer from a source that could not be reached. Check it again later.",
}
SHORT_BASES = {"case": "fact-check", "evidence": "documents", "wording": "wording only", "llm": "LLM's opinion"}
_STAGES = {
    "case": "Earlier fact-checks",
    "evidence": "Documents",
    "screen": "Wording screen",
    "slim": "SLIM encoder",
    "screen+slim": "Wording screen and encoder",
    "guard": "Unlike the training data?",
    "llm": "Language model",
    "llm-gan": "Language model with its strategy",
}


def method_name(method: str, model: str | None) -> str:
    return "Facts only" if method == "auto" and not model else METHODS[method][0]


def method_note(choice: Choice, *, web: bool, llm: str | None) -> str:
    if choice.method != "auto":
        return METHODS[choice.method][1]
    steps = [
        "Earlier fact-checks",
        "documents",
        "the web" * web,
        "the model" * bool(choice.model),
        "the LLM" * bool(llm),
    ]
    return ", then ".join(filter(None, steps)) + "."


def method_options(choices: list[Choice]) -> list[tuple[str, str]]:
    return list({choice.method: choice.method for choice in choices}.items())


def choice_value(choice: Choice) -> str:
    return f"{choice.method}:{choice.model}"


def footing(verdict: Verdict) -> str:
    """Only a verdict that rests on facts may look solid."""
    return "facts" if verdict.basis in ("case", "evidence") else "open" if verdict.basis == "none" else "guess"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(round(1000 * seconds), 1)} ms"


def stage_name(step: RouteStep) -> str:
    return _STAGES.get(step.stage, step.stage.capitalize())


def stage_result(step: RouteStep) -> str:
    if step.score is None:
        return "Decided nothing."
    if step.stage == "guard":
        return "Yes, so no verdict." if step.threshold is not None and step.score > step.threshold else "No."
    if step.stage in ("case", "evidence") and step.threshold == 0:
        return f"{'A match' if step.score > 0 else 'A weak match'}, at {step.score:+.1f} against the bar."
    return f"Score {step.score:.2f}" + (
        "." if step.threshold is None else f", against a threshold of {step.threshold:.2f}."
    )


def citation_groups(verdict: Verdict) -> list[tuple[str, list[Citation]]]:
    titles = {
        "same_claim": "Earlier fact-checks of this claim",
        "refutes": "Quotes against",
        "supports": "Quotes for",
        "related": "Related, but not deciding",
    }
    distinct = {(each.stance, each.kind, each.id, each.quote): each for each in reversed(verdict.citations)}
    groups = (
        (title, [each for each in reversed(distinct.values()) if each.stance == stance])
        for stance, title in titles.items()
    )
    return [group for group in groups if group[1]]
