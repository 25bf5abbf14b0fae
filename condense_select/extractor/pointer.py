"""The paper's pointer network (equations 3 to 7), which picks candidates one after another.

An *action* is `STOP`, or a candidate's number plus one. Each document can have several *episodes* of actions.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..configuration import CondenseSelectConfig
from ..layers import MASKED, as_tensor, length_mask, pad
from .budget import Choices, Chosen
from .coverage import Coverage
from .selector import Selection, Selector

STOP = 0

State = tuple[Tensor, Tensor]


class Memory(NamedTuple):
    """The memory bank B, with the stop vector in front."""

    vectors: Tensor  # (documents, actions, size)
    mask: Tensor  # (documents, actions)


class AdditiveAttention(nn.Module):
    """Scores vᵀ tanh(W₁ b + W₂ q): equations 3 and 6."""

    def __init__(self, memory_size: int, hidden_size: int) -> None:
        super().__init__()
        self.keys = nn.Linear(memory_size, hidden_size, bias=False)
        self.query = nn.Linear(hidden_size, hidden_size, bias=False)
        self.score = nn.Linear(hidden_size, 1, bias=False)

    def forward(self, keys: Tensor, queries: Tensor) -> Tensor:
        """Score `(documents, actions, hidden)` for `(documents, queries, hidden)`: `(documents, queries, actions)`."""
        # tanh(x) = 2 sigmoid(2x) - 1, and PyTorch's sigmoid is several times faster on some CPUs.
        squashed = (2 * keys[:, None] + 2 * self.query(queries)[:, :, None]).sigmoid()
        weights = self.score.weight[0]
        return 2 * (squashed @ weights).float() - weights.sum()


class Glimpse(nn.Module):
    """The decoder LSTM and the first hop of attention, equations 3 to 5. The critic is built on a copy."""

    def __init__(self, memory_size: int, hidden_size: int) -> None:
        super().__init__()
        self.go = nn.Parameter(0.1 * torch.randn(memory_size))
        self.first_state = nn.Parameter(0.1 * torch.randn(2, 1, 1, hidden_size))
        self.lstm = nn.LSTM(memory_size, hidden_size, batch_first=True)
        self.attention = AdditiveAttention(memory_size, hidden_size)

    def forward(
        self, memory: Memory, keys: Tensor, previous: Tensor, state: State | None = None
    ) -> tuple[Tensor, State]:
        """Return the glimpses `(documents, episodes * steps, hidden)` and the LSTM's last state.

        Args:
            keys: `attention.keys(memory.vectors)`, which is the same at every step.
            previous: The action before each step, `(documents, episodes, steps)`. Before the first it is `STOP`.
        """
        documents, episodes, _ = previous.shape
        inputs = memory.vectors[torch.arange(documents, device=keys.device)[:, None, None], previous]
        inputs = torch.where((previous == STOP)[..., None], self.go.to(inputs.dtype), inputs)
        if state is None:
            hidden, cell = self.first_state.expand(-1, -1, documents * episodes, -1).to(inputs.dtype).contiguous()
            state = (hidden, cell)
        outputs, last = self.lstm(inputs.flatten(0, 1), state)
        scores = self.attention(keys, outputs.reshape(documents, -1, outputs.shape[-1]))
        weights = scores.masked_fill(~memory.mask[:, None], MASKED).softmax(-1)
        return weights.to(keys.dtype) @ keys, last


class PointerNetwork(Selector):
    def __init__(self, config: CondenseSelectConfig, memory_size: int) -> None:
        super().__init__(config, memory_size)
        hidden_size, with_coverage = config.extractor_hidden_size, config.extractor_encoder == "salience"
        self.cumulative_stop = config.extractor_cumulative_stop
        self.stop = nn.Parameter(0.1 * torch.randn(memory_size))
        self.glimpse = Glimpse(memory_size, hidden_size)
        self.attention = AdditiveAttention(memory_size, hidden_size)
        self.coverage_weight = nn.Parameter(torch.tensor(3.0)) if with_coverage else None
        if with_coverage:  # training starts from greedy coverage search, and learns corrections to it
            nn.init.zeros_(self.attention.score.weight)

    def memory(self, vectors: Tensor, counts: Sequence[int]) -> Memory:
        """Divide `(candidates, size)` among documents, each behind the stop vector."""
        mask = length_mask(as_tensor(counts, vectors))
        stop = self.stop.to(vectors.dtype).expand(len(counts), 1, -1)
        return Memory(torch.cat([stop, pad(vectors, mask)], 1), nn.functional.pad(mask, (1, 0), value=True))

    def keys(self, memory: Memory) -> tuple[Tensor, Tensor]:
        return self.glimpse.attention.keys(memory.vectors), self.attention.keys(memory.vectors)

    def forward(
        self,
        memory: Memory,
        keys: tuple[Tensor, Tensor],
        previous: Tensor,
        advantages: Tensor | None = None,
        state: State | None = None,
    ) -> tuple[Tensor, State]:
        """Return the unmasked logits `(documents, episodes, steps, actions)`, and the LSTM's last state.

        Args:
            advantages: `Coverage.advantages` before each step, in the logits' shape. Stopping has none.
        """
        glimpses, state = self.glimpse(memory, keys[0], previous, state)
        logits = self.attention(keys[1], glimpses).unflatten(1, previous.shape[1:])
        if self.coverage_weight is not None and advantages is not None:
            logits = logits + self.coverage_weight * advantages
        return logits, state

    def choose(self, vectors: Tensor, choices: Choices, coverage: Coverage | None) -> Selection:
        """Pick greedily. A candidate's score is the highest probability that it had at any step."""
        memory = self.memory(vectors, [len(vectors)])
        keys, state, action = self.keys(memory), None, STOP
        covered = coverage and coverage.empty
        chosen: Chosen = ()
        sentences = np.array([candidate.sentence for candidate in choices.candidates])
        highest, going_on = np.zeros(len(choices.candidates)), 0.0
        while True:
            previous = torch.full((1, 1, 1), action, device=memory.mask.device)
            advantages = None
            if coverage and covered:
                advantages = torch.tensor([0, *coverage.advantages(covered)], device=previous.device).float()
            logits, state = self(memory, keys, previous, advantages, state)
            scores = logits.flatten().cpu().numpy()
            highest = np.maximum(highest, logits.flatten()[1:].softmax(0).cpu().numpy())
            number = next(choices.extensions(chosen, scores[1:]), None)
            if number is None:
                return Selection(chosen, highest)
            # Stopping must be likelier than going on, however many candidates share the rest of the probability.
            rest = np.logaddexp.reduce(scores[1:][~np.isin(sentences, sentences[list(chosen)])])
            going_on = (
                rest - np.logaddexp(rest, scores[STOP]) + (going_on if self.cumulative_stop and len(chosen) > 1 else 0)
            )
            if going_on < np.log(0.5) and choices.may_stop(chosen):
                return Selection(chosen, highest)
            chosen, action = (*chosen, number), number + 1
            if coverage and covered:
                covered = coverage.add(covered, number)
