import pytest

from factsieve.training import train
from factsieve.types import Item
from tests.corpus import make_items


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(make_items(1000, noise=0.02), tmp_path_factory.mktemp("model"))


def test_familiar_items_get_verdicts_within_the_budget(model):
    items = make_items(300, seed=1, noise=0.02)
    answered = [pair for pair in zip(items, model.wording().judge(items), strict=True) if not pair[1].reason]
    assert len(answered) > 230
    assert sum(item.label != result.verdict for item, result in answered) <= 0.05 * len(answered)
    assert all(result.max_error == 0.05 and result.highlights for _, result in answered)


@pytest.mark.parametrize(
    "text",
    [
        "SHOCKING: los médicos ocultan una cura milagrosa en el hospital de la ciudad desde el año pasado.",
        "震惊！内部人士爆料，神药包治百病，赶紧转发！",
        "Врачи скрывают чудесное лекарство от жителей города.",
        "แพทย์ปกปิดยาวิเศษจากชาวเมือง",
        "Whisk two eggs with sugar, then fold in the flour and bake until golden.",
        "\n\n".join(item.text for item in make_items(60, seed=3)[1::2]),
    ],
    ids=["spanish", "chinese", "russian", "thai", "other topic", "other length"],
)
def test_unfamiliar_input_gets_only_a_leaning(model, text):
    (result,) = model.wording().judge([Item(text=text)])
    assert (result.verdict, result.reason, result.max_error) == ("unverified", "unfamiliar", None)
    assert result.leaning


@pytest.mark.parametrize("text", ["", " \n", "?! 😀"])
def test_no_words_means_nothing_to_check(model, text):
    (result,) = model.wording().judge([Item(text=text)])
    assert (result.reason, result.leaning, result.p_fake) == ("nothing_to_check", None, None)


def test_a_result_never_depends_on_its_batch(model):
    wording, items = model.wording(), make_items(20, seed=1) + make_items(20, language="zh")
    assert wording.judge(items) == [wording.judge([item])[0] for item in items]
    assert wording.judge([]) == []


def test_rare_fakes_or_a_tight_budget_withhold_verdicts_without_retraining(model):
    items = make_items(100, seed=1)
    usual, rare = model.wording().judge(items), model.wording(fake_rate=0.01).judge(items)
    assert all(low.p_fake < high.p_fake for low, high in zip(rare, usual, strict=True))
    assert {result.verdict for result in rare} == {"real", "unverified"}
    assert {result.verdict for result in model.wording(max_error=0.001).judge(items)} == {"unverified"}
