"""The state of a training run on disk, so that an interrupted run goes on where it stopped."""

from collections.abc import Sequence
from pathlib import Path

import safetensors
import torch
from pydantic import BaseModel
from safetensors.torch import save_file

from factsieve.storage.atomic import staged_file

Weights = dict[str, torch.Tensor]


class Standing(BaseModel):
    step: int = 0
    best_score: tuple[float, float] | None = None
    epochs_since_best: int = 0


def copy_of_weights(module: torch.nn.Module) -> Weights:
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in module.state_dict().items()}


def save(
    path: Path,
    standing: Standing,
    module: torch.nn.Module,
    optimizers: Sequence[torch.optim.Optimizer],
    best: Weights,
) -> None:
    tensors = {f"now/{name}": tensor for name, tensor in copy_of_weights(module).items()}
    tensors |= {f"best/{name}": tensor for name, tensor in best.items()}
    for number, optimizer in enumerate(optimizers):
        for parameter, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{parameter}/{key}": torch.as_tensor(value) for key, value in state.items()}
    with staged_file(path) as staged:
        save_file(tensors, staged, {"standing": standing.model_dump_json()})


def restore(
    path: Path, module: torch.nn.Module, optimizers: Sequence[torch.optim.Optimizer]
) -> tuple[Standing, Weights]:
    """Load the module and its optimizers, and return where the run stood and its best weights so far."""
    with safetensors.safe_open(path, "pt") as file:

        def under(prefix: str) -> Weights:
            names = file.keys()
            return {n.removeprefix(prefix): file.get_tensor(n) for n in names if n.startswith(prefix)}

        module.load_state_dict(under("now/"))
        for number, optimizer in enumerate(optimizers):
            state: dict[int, dict[str, object]] = {}
            for name, tensor in under(f"{number}/").items():
                parameter, key = name.split("/")
                whole_number = not tensor.is_floating_point()
                state.setdefault(int(parameter), {})[key] = tensor.item() if whole_number else tensor
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        return Standing.model_validate_json(file.metadata()["standing"]), under("best/")
