"""The supervised selectors (sections 3.1.3 to 3.1.5), which learn a score for each candidate from the references."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration import CondenseSelectConfig
from ...extractor.budget import Choices, Chosen
from ...layers import MASKED, pad
from ...text.candidate import Candidate
from .classic import content_term
from .grid import grid_mask
from .oracle import bigram_f1, oracle
from .ranking import Gains, Ranker

_POSITIONS = 50
_SEGMENTS = 10


class Labeller(Ranker):
    """Learns whether each sentence is in the oracle's summary (equation 5), and if so in which version."""

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """Map `(documents, sentences, versions, size)` to logits without the last axis."""
        raise NotImplementedError

    @staticmethod
    def labels(candidates: Sequence[Candidate], reference: Sequence[str]) -> list[float]:
        chosen = oracle(candidates, reference)
        return [float(number in chosen) for number in range(len(candidates))]

    def loss(self, vectors: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        logits, is_real = self(vectors, mask).float().masked_fill(~mask, MASKED), mask[..., 0]
        whether = functional.binary_cross_entropy_with_logits(logits[..., 0][is_real], labels.sum(-1)[is_real])
        return whether - (labels * logits.log_softmax(-1)).sum() / is_real.sum()

    def scores(self, vectors: Tensor, choices: Choices) -> np.ndarray:
        """The best version gets its sentence's probability, and the others less."""
        mask = grid_mask([choices.candidates], vectors)
        logits = self(pad(vectors, mask), mask).float().masked_fill(~mask, MASKED)
        return (logits + logits[..., :1] - logits.amax(-1, keepdim=True))[mask].sigmoid().cpu().numpy()


class Regression(Labeller):
    """PriorSum: a linear estimate of ROUGE-2. Sentences of over 8 words come first, unless half is in the summary."""

    label_scale = 10  # brings the labels to about unit size

    def __init__(self, config: CondenseSelectConfig, candidate_size: int) -> None:
        super().__init__(config, candidate_size)
        self.linear = nn.Linear(candidate_size, 1)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        return self.linear(vectors)[..., 0] / self.label_scale

    @staticmethod
    def labels(candidates: Sequence[Candidate], reference: Sequence[str]) -> list[float]:
        def bigrams(words: Sequence[str]) -> list[tuple[str, str]]:
            return list(pairwise(filter(None, map(content_term, words))))

        wanted = bigrams(reference)
        return [bigram_f1(bigrams(candidate.words), wanted) for candidate in candidates]

    def loss(self, vectors: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        return self.label_scale**2 * functional.mse_loss(self(vectors, mask).float()[mask], labels[mask])

    def gains(self, vectors: Tensor, choices: Choices) -> Gains:
        estimates = self.linear(vectors)[:, 0].float().cpu().numpy() / self.label_scale
        words = [[word for word in candidate.words if word[0].isalnum()] for candidate in choices.candidates]

        def gains(chosen: Chosen) -> np.ndarray:
            used = set(chain.from_iterable(words[number] for number in chosen))
            is_fit = [len(own) > 8 and 2 * sum(word not in used for word in own) > len(own) for own in words]
            return np.where(is_fit, estimates, estimates - np.ptp(estimates) - 1)

        return gains


class LSTMLabeller(Labeller):
    """NN-SE (equations 3 and 4): an LSTM reads each sentence in proportion to its probability, and judges the next."""

    def __init__(self, config: CondenseSelectConfig, candidate_size: int) -> None:
        super().__init__(config, candidate_size)
        hidden = config.extractor_hidden_size
        self.cell = nn.LSTMCell(candidate_size, hidden)
        self.own, self.before = nn.Linear(candidate_size, hidden), nn.Linear(hidden, hidden, bias=False)
        self.output = nn.Linear(hidden, 1)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        previous, state, logits = torch.zeros_like(vectors[:, 0, 0]), None, []
        for own, original in zip(self.own(vectors).unbind(1), vectors[:, :, 0].unbind(1), strict=True):
            state = self.cell(previous, state)
            logits.append(self.output((own + self.before(state[0])[:, None]).tanh())[..., 0])
            previous = logits[-1][:, :1].sigmoid() * original
        return torch.stack(logits, 1)


class RunningSummary(Labeller):
    """SummaRuNNer (equation 6): content, plus salience to the document, less likeness to the summary so far."""

    def __init__(self, config: CondenseSelectConfig, candidate_size: int) -> None:
        super().__init__(config, candidate_size)
        hidden = config.extractor_hidden_size
        self.sentence, self.document = nn.Linear(candidate_size, hidden), nn.Linear(candidate_size, hidden)
        self.content = nn.Linear(hidden, 1)
        self.salience, self.novelty = nn.Linear(hidden, hidden, bias=False), nn.Linear(hidden, hidden, bias=False)
        self.absolute, self.relative = nn.Parameter(torch.zeros(_POSITIONS)), nn.Parameter(torch.zeros(_SEGMENTS))

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        lengths, places = mask[..., 0].sum(1, keepdim=True), torch.arange(mask.shape[1], device=mask.device)
        document = self.document(vectors[:, :, 0].sum(1) / lengths).tanh()
        states = self.sentence(vectors).tanh()
        segments = (_SEGMENTS * places // lengths).clamp(max=_SEGMENTS - 1)
        position = self.absolute[places.clamp(max=_POSITIONS - 1)] + self.relative[segments]
        scale = states.shape[-1] ** -0.5
        fixed = self.content(states)[..., 0] + scale * (states * self.salience(document)[:, None, None]).sum(-1)

        summary, logits = torch.zeros_like(document), []
        for own, known in zip(states.unbind(1), (fixed + position[..., None]).unbind(1), strict=True):
            logits.append(known - scale * (own * self.novelty(summary.tanh())[:, None]).sum(-1))
            summary = summary + logits[-1][:, :1].sigmoid() * own[:, 0]
        return torch.stack(logits, 1)
