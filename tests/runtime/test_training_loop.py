import pytest
import torch

from factsieve.runtime import training_loop

WORDS = torch.arange(40) % 10
TARGETS = (WORDS % 2).float()


def run(file, *, epochs=4, stop_at=None, scores=None, **more):
    """Returns the weights, and how many steps were taken."""
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Embedding(10, 4, sparse=True), torch.nn.Dropout(0.2), torch.nn.Linear(4, 1))
    steps, seen = [], []

    def error(rows):
        return torch.nn.functional.mse_loss(module(WORDS[rows])[:, 0].float(), TARGETS[rows])

    def loss(rows):
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        steps.append(rows)
        return error(rows)

    def validate():
        seen.append(module[2].weight.clone())
        return (scores[len(seen) - 1] if scores else -error(list(range(40))).item(), 0.0)

    job = training_loop.Job(module, [(list(module.parameters()), 0.05)], list(range(40)), loss, validate)
    training_loop.fit(job, epochs=epochs, batch_size=8, seed=3, checkpoint_file=file, **more)
    return module, steps, seen


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    unbroken, _, _ = run(tmp_path / "a")
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "b", stop_at=12)
    resumed, steps, _ = run(tmp_path / "b")
    assert len(steps) == 10
    assert all(map(torch.equal, unbroken.parameters(), resumed.parameters(), strict=True))


def test_it_stops_early_and_keeps_the_best_epoch(tmp_path):
    module, _, seen = run(tmp_path / "a", epochs=9, scores=[1, 3, 2, 2, 9])
    assert len(seen) == 4
    assert torch.equal(module[2].weight, seen[1])


def test_each_epoch_sees_every_example_in_batches_of_like_length(tmp_path):
    _, steps, _ = run(tmp_path / "a", epochs=1)
    assert sorted(steps) == [list(range(start, start + 8)) for start in range(0, 40, 8)]


def test_past_its_deadline_it_stops_with_what_it_has(tmp_path):
    module, steps, seen = run(tmp_path / "a", deadline=0)
    assert (len(steps), len(seen), module.training) == (1, 1, False)
