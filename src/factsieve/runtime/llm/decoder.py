"""Running several texts through a language model at once, reading what they share only once."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from transformers import DynamicCache

_SPARE_SLOTS = 256
# Bounds the memory that activations take.
_TOKENS_PER_PASS = 512


class _Slots(DynamicCache):
    """Keys and values of every text in one row, written in place. The stock cache copies itself at each step."""

    def __init__(self) -> None:
        super().__init__()
        self.used = 0
        self._stores: dict[int, torch.Tensor] = {}

    def update(self, key_states: torch.Tensor, value_states: torch.Tensor, layer_idx: int, *_: Any, **__: Any) -> Any:
        end, store = self.used + key_states.shape[2], self._stores.get(layer_idx)
        if store is None or store.shape[3] < end:
            grown = key_states.new_empty(2, *key_states.shape[:2], end + _SPARE_SLOTS, key_states.shape[3])
            if store is not None:
                grown[..., : self.used, :] = store[..., : self.used, :]
            store = self._stores[layer_idx] = grown
        store[0, ..., self.used : end, :], store[1, ..., self.used : end, :] = key_states, value_states
        return store[0, ..., :end, :], store[1, ..., :end, :]


class Decoder:
    """Each text sees only its own slots, so none is padded and none can affect another."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._cache = _Slots()
        self._first_prompt: list[int] = []
        self._seen: list[list[int]] = []

    def start(self, prompts: Sequence[list[int]]) -> list[torch.Tensor]:
        """Begin new texts, and return the logits of each one's next token. Sorted prompts share the most."""
        # The last group's first prompt still fills the first slots.
        previous, slots = self._first_prompt, list(range(len(self._first_prompt)))
        self._first_prompt, self._seen, logits = [], [], []
        for text, prompt in enumerate(prompts):
            # The last token is always read, for its logits.
            shared = next(
                (at for at, token in enumerate(prompt[:-1]) if previous[at : at + 1] != [token]), len(prompt) - 1
            )
            if not text:
                self._cache.used = shared
            previous, slots = prompt, slots[:shared]
            self._seen.append(slots)
            for start in range(shared, len(prompt), _TOKENS_PER_PASS):
                last = self.extend({text: prompt[start : start + _TOKENS_PER_PASS]})[text]
            logits.append(last)
        self._first_prompt = prompts[0]
        return logits

    @torch.inference_mode()
    def extend(self, additions: Mapping[int, list[int]]) -> dict[int, torch.Tensor]:
        """Add tokens to some of the texts, by their positions in the group, all in one pass."""
        used, tokens = self._cache.used, [token for added in additions.values() for token in added]
        visible = torch.zeros(len(tokens), used + len(tokens), dtype=torch.bool)
        positions: list[int] = []
        ends = []
        for text, added in additions.items():
            seen, start = self._seen[text], len(positions)
            positions += range(len(seen), len(seen) + len(added))
            seen += range(used + start, used + len(positions))
            visible[start : len(positions), seen] = True
            ends.append(len(positions) - 1)
        device, dtype = self._model.device, self._model.dtype
        mask = torch.zeros(visible.shape, dtype=dtype).masked_fill(~visible.tril(used), torch.finfo(dtype).min)
        logits = self._model(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([positions], device=device),
            attention_mask=mask[None, None].to(device),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=torch.tensor(ends, device=device),
        ).logits[0]
        self._cache.used += len(tokens)
        return dict(zip(additions, logits.float().cpu(), strict=True))
