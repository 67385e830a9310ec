from factsieve.evaluation.splitting import plan_splits
from tests.corpus import make_items


def articles(count, seed):
    posts = make_items(count * 4, seed=seed)
    return [
        posts[row].model_copy(update={"text": " ".join(post.text for post in posts[row::count])})
        for row in range(count)
    ]


def test_near_duplicates_stay_on_one_side_and_are_held_out_once():
    originals = articles(60, seed=0)
    copies = [item.model_copy(update={"text": f"RT {item.text.upper()} via a friend"}) for item in originals]
    fresh = articles(10, seed=1)
    splits = plan_splits(originals + copies[:30], copies[30:] + fresh, seed=0)
    for learn, held_out in splits:
        assert not {item.id for item in learn} & {item.id for item in held_out}
    held_out_ids = [item.id for split in splits for item in split.held_out]
    assert sorted(held_out_ids) == sorted(item.id for item in originals + fresh)


def test_every_fold_of_a_sorted_file_has_both_labels():
    items = sorted(make_items(40), key=lambda item: item.label)
    for _, held_out in plan_splits(items, [], seed=0)[1:]:
        assert {item.label for item in held_out} == {"fake", "real"}
