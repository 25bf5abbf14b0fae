"""Attentions, which give the decoder a context at each step. A *beam* is a hypothesis, and training has one."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...layers import MASKED


class Source(NamedTuple):
    """Encoded passages. Every field has one row for each."""

    ids: Tensor  # (rows, source)
    mask: Tensor  # (rows, source)
    is_rare: Tensor  # (rows, source)
    vectors: Tensor  # (rows, source, size)
    keys: Tensor  # (rows, source, size)
    values: Tensor  # (rows, source, size)
    whole: Tensor  # (rows, size)
    sentence_keys: Tensor  # (rows, source, size)


class Attended(NamedTuple):
    weights: Tensor  # (rows, beams, source)
    context: Tensor  # (rows, beams, contexts * size)
    memory: Sequence[Tensor]  # for the next step, each `(rows, beams, ...)`
    penalty: Tensor | None = None  # (rows, beams), added to the loss


class Dot(nn.Module):
    contexts = 1

    def __init__(self, size: int) -> None:
        super().__init__()

    def keys(self, keys: Tensor) -> Tensor:
        """Do once what is the same at every step."""
        return keys

    def start(self, source: Source) -> list[Tensor]:
        return []

    def scores(self, keys: Tensor, queries: Tensor) -> Tensor:
        return (queries @ keys.mT).float() * 4 * keys.shape[-1] ** -0.5

    def forward(self, source: Source, queries: Tensor, memory: Sequence[Tensor]) -> Attended:
        return Attended(*attend(source, self.scores(source.keys, queries)), memory)


def attend(source: Source, scores: Tensor) -> tuple[Tensor, Tensor]:
    weights = scores.masked_fill(~source.mask[:, None], MASKED).softmax(-1)
    return weights, weights.to(source.values.dtype) @ source.values


class NoAttention(Dot):
    """The context is the same vector for the whole passage at every step."""

    def forward(self, source: Source, queries: Tensor, memory: Sequence[Tensor]) -> Attended:
        weights = (source.mask / source.mask.sum(1, keepdim=True))[:, None].expand(-1, queries.shape[1], -1)
        return Attended(weights, source.whole[:, None].expand_as(queries), memory)


class Hierarchical(Dot):
    """Each word's attention is multiplied by its sentence's, and normalised again. That is a sum of their scores."""

    def forward(self, source: Source, queries: Tensor, memory: Sequence[Tensor]) -> Attended:
        scores = self.scores(source.keys, queries) + self.scores(source.sentence_keys, queries)
        return Attended(*attend(source, scores), memory)


class Coverage(Dot):
    """See et al. (2017): vᵀ tanh(W₁ k + W₂ q + w c), where c is the attention so far. Attending again is penalised."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.key, self.query = nn.Linear(size, size // 2), nn.Linear(size, size // 2, bias=False)
        self.coverage = nn.Parameter(torch.zeros(size // 2))
        self.score = nn.Parameter(torch.randn(size // 2) * 4 / size**0.5)

    def keys(self, keys: Tensor) -> Tensor:
        return self.key(keys)

    def start(self, source: Source) -> list[Tensor]:
        return [torch.zeros_like(source.mask[:, None], dtype=torch.float32)]

    def forward(self, source: Source, queries: Tensor, memory: Sequence[Tensor]) -> Attended:
        [covered], keys = memory, source.keys[:, None]
        inner = torch.addcmul(
            keys + self.query(queries)[:, :, None], covered[..., None].to(keys), self.coverage.to(keys)
        )
        # tanh(x) = 2 sigmoid(2x) - 1, which is faster, and softmax ignores the constant.
        weights, context = attend(source, 2 * ((2 * inner).sigmoid() @ self.score).float())
        return Attended(weights, context, [covered + weights], torch.minimum(weights, covered).sum(-1))


class Intra(Dot):
    """Paulus et al. (2017): a word's exp(score) is divided by its sum over earlier steps.

    A second context attends to the decoder's own earlier states.
    """

    contexts = 2

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.key, self.earlier = nn.Linear(size, size, bias=False), nn.Linear(size, size, bias=False)

    def keys(self, keys: Tensor) -> Tensor:
        return self.key(keys)

    def start(self, source: Source) -> list[Tensor]:
        return [torch.zeros_like(source.mask[:, None], dtype=torch.float32), source.whole[:, None, None][:, :, :0]]

    def forward(self, source: Source, queries: Tensor, memory: Sequence[Tensor]) -> Attended:
        log_sums, states = memory  # (rows, beams, source) and (rows, beams, steps, size)
        scores = self.scores(source.keys, queries)
        weights, context = attend(source, scores - log_sums)
        states = states.to(queries.dtype)
        own = ((states * self.earlier(queries)[:, :, None]).sum(-1).float() * states.shape[-1] ** -0.5).softmax(-1)
        written = (own[..., None].to(states.dtype) * states).sum(2)
        log_sums = torch.logaddexp(log_sums, scores) if states.shape[2] else scores
        return Attended(
            weights, torch.cat([context, written], -1), [log_sums, torch.cat([states, queries[:, :, None]], 2)]
        )


ATTENTIONS: dict[str, type[Dot]] = {
    "none": NoAttention,
    "dot": Dot,
    "hierarchical": Hierarchical,
    "coverage": Coverage,
    "intra": Intra,
}
