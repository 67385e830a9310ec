"""The expert's network: a graph of claims and evidence, three pattern scores, and their fusion."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from factsieve.methods.rgpa.patterns import NAMES
from factsieve.methods.rgpa.reading import SIGNS, Reading

with warnings.catch_warnings(action="ignore"):  # it scripts pooling layers that we do not use
    from torch_geometric.nn import HGTConv

_WIDTH, _HEADS, _LAYERS = 32, 2, 2
_DROPOUT = 0.3
_NEARNESS, _LAG_SCALE = 2, 10.0
_KINDS = ("claim", "evidence")
_EDGES = [(source, "to", target) for source in _KINDS for target in _KINDS]
# Brings the entries of unit vectors, and log-odds, near to one.
_VECTOR_SCALE, _LOG_ODDS_SCALE = 8.0, 4.0


class Batch(NamedTuple):
    """Padded, with masks of what is there."""

    claims: torch.Tensor
    has_claim: torch.Tensor
    fragments: torch.Tensor
    signs: torch.Tensor
    has_fragment: torch.Tensor
    descriptions: torch.Tensor
    wording: torch.Tensor
    """The screen's score of the item."""
    fragment_wording: torch.Tensor
    """Of each passage, from a screen that learned how the evidence for fakes is worded."""

    @classmethod
    def of(cls, readings: Sequence[Reading], wording: Sequence[float], fragment_wording: Sequence[np.ndarray]) -> Self:
        def padded(arrays: Sequence[np.ndarray]) -> torch.Tensor:
            return pad_sequence([torch.tensor(array, dtype=torch.float32) for array in arrays], batch_first=True)

        return cls(
            padded([reading.claims for reading in readings]),
            padded([np.ones(len(reading.claims)) for reading in readings]).bool(),
            padded([reading.fragments for reading in readings]),
            padded([reading.signs for reading in readings]),
            padded([np.ones(len(reading.passages)) for reading in readings]).bool(),
            padded([reading.descriptions for reading in readings]),
            torch.tensor(np.asarray(wording), dtype=torch.float32),
            padded(fragment_wording),
        )

    def rows(self, rows: Sequence[int]) -> Batch:
        return Batch(*(part[list(rows)] for part in self))

    def without_evidence(self) -> Batch:
        return self._replace(has_fragment=torch.zeros_like(self.has_fragment))


class ExpertNetwork(nn.Module):
    """It starts out as the screen alone, and learns what to add."""

    centre: torch.Tensor

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(dimensions))
        self.dropout = nn.Dropout(_DROPOUT)
        self.project = nn.Linear(dimensions, _WIDTH)
        self.relate = nn.Sequential(nn.Linear(SIGNS + _NEARNESS + 1, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH + 2))
        self.graph = nn.ModuleList(HGTConv(_WIDTH, _WIDTH, (list(_KINDS), _EDGES), _HEADS) for _ in range(_LAYERS))
        self.attribute = nn.Linear(dimensions, len(NAMES))
        self.attention = nn.MultiheadAttention(_WIDTH, _HEADS, batch_first=True)
        self.classify = nn.Linear(2 * _WIDTH, 1)
        self.wording_weight = nn.Parameter(torch.ones(()))
        nn.init.zeros_(self.classify.weight)

    def centred(self, vectors: torch.Tensor) -> torch.Tensor:
        return (vectors - self.centre) * _VECTOR_SCALE

    def forward(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """Log-odds of fake, and the three pattern scores."""
        claims, fragments, descriptions = (
            self.project(self.dropout(self.centred(vectors)))
            for vectors in (batch.claims, batch.fragments, batch.descriptions)
        )
        fragment_wording = batch.fragment_wording / _LOG_ODDS_SCALE
        relation = self.relate(torch.cat([2 * batch.signs - 1, _lag(batch), fragment_wording[..., None]], dim=-1))
        evidence_aware = self._pool_graph(batch, claims, fragments + relation[..., :_WIDTH])
        patterns = torch.tanh(self.attribute(self.centred(batch.claims[:, 0])))
        pattern_aware = torch.zeros_like(evidence_aware)
        for pattern, description in enumerate(descriptions.unbind(1)):
            attended = self.attention(claims, description, description, need_weights=False)[0]
            pattern_aware = pattern_aware + patterns[:, pattern, None] * _mean(attended, batch.has_claim)
        fused = self.classify(self.dropout(torch.cat([evidence_aware, pattern_aware], dim=-1)))[:, 0]
        votes = torch.sigmoid(relation[..., -1] - 1) * (batch.fragment_wording + relation[..., -2])
        return self.wording_weight * batch.wording + (votes * batch.has_fragment).sum(1) + fused, patterns

    def _pool_graph(self, batch: Batch, claims: torch.Tensor, fragments: torch.Tensor) -> torch.Tensor:
        """Each item's nodes are all joined to one another."""
        present = {"claim": batch.has_claim, "evidence": batch.has_fragment}
        owner = {kind: mask.nonzero()[:, 0] for kind, mask in present.items()}
        nodes = {"claim": claims[batch.has_claim], "evidence": fragments[batch.has_fragment]}
        edges = {edge: (owner[edge[0]][:, None] == owner[edge[2]]).nonzero().T for edge in _EDGES}
        for layer in self.graph:
            nodes = layer(nodes, edges)
        owners = torch.cat(list(owner.values()))
        total = claims.new_zeros(len(claims), _WIDTH).index_add(0, owners, torch.cat([nodes[kind] for kind in owner]))
        return total / torch.bincount(owners)[:, None]


def _lag(batch: Batch) -> torch.Tensor:
    """How far each passage is behind the item's best, in meaning and in words: the first of its signs."""
    nearness = batch.signs[..., :_NEARNESS] * batch.has_fragment[..., None]
    best = nn.functional.pad(nearness, (0, 0, 0, 1)).amax(1, keepdim=True)
    return 1 - 2 * torch.tanh(_LAG_SCALE * (best - nearness))


def _mean(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
