import pytest

from factsieve.methods.account import Account
from factsieve.methods.auto import combine
from factsieve.methods.finding import Finding
from factsieve.methods.wording import WordingResult


@pytest.mark.parametrize(
    ("reason", "account", "leaning"),
    [("unsure", Account(-3.0), "real"), ("unsure", None, "fake"), ("conflict", Account(-3.0), "fake")],
)
def test_only_a_model_that_read_the_passages_overrides_a_weak_leaning(reason, account, leaning):
    wording = WordingResult("real", "real", 0.05, 0.05, None, [], [], account=account)
    decision = combine(Finding(leaning="fake", reason=reason, final=True), wording, None)
    assert (decision["verdict"], decision["reason"], decision["leaning"]) == ("unverified", reason, leaning)
