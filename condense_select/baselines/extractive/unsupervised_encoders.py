"""Sentence encoders that never see a summary (sections 3.1.1 and 3.1.2). Those that learn have a `loss`."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration import CondenseSelectConfig
from ...embeddings import StaticEmbeddings
from ...extractor.hierarchical import ConvolutionalEncoder, encode_in_parts
from ...layers import as_tensor, group_sum, length_mask, numbered, pad
from ...text.candidate import Candidate

Sentences = Sequence[Sequence[str]]


class Addition(nn.Module):
    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        self.candidate_size = config.extractor_embedding_size
        self.embeddings = StaticEmbeddings(config.vocab_size, self.candidate_size)
        self.anchor = nn.Parameter(torch.empty(0), requires_grad=False)  # transformers finds the device by a weight

    def forward(self, documents: Sequence[Sequence[Candidate]]) -> Tensor:
        return encode_in_parts(self.encode, documents)

    def encode(self, sentences: Sentences) -> Tensor:
        vectors = self.embeddings(sentences)
        return group_sum(vectors, as_tensor(numbered(list(map(len, sentences))), vectors))


class UnfoldingAutoEncoder(Addition):
    """Joins neighbours two by two until one vector is left. Every node must unfold into all the words under it.

    The tree is balanced, since there is no parser.
    """

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config)
        self.join = nn.Linear(2 * self.candidate_size, self.candidate_size)
        self.unfold = nn.Linear(self.candidate_size, 2 * self.candidate_size)

    def encode(self, sentences: Sentences) -> Tensor:
        return self.tree(sentences)[-1][0][:, 0]

    def tree(self, sentences: Sentences) -> list[tuple[Tensor, Tensor]]:
        """Return each level's nodes `(sentences, nodes, size)` and mask, from the words up to the root."""
        words = functional.normalize(self.embeddings(sentences), dim=1)
        lengths = list(map(len, sentences))
        mask = length_mask(as_tensor(lengths, words), multiple=2 ** math.ceil(math.log2(max(*lengths, 2))))
        levels = [(pad(words, mask), mask)]
        while mask.shape[1] > 1:
            nodes = levels[-1][0]
            parents = functional.normalize(
                self.join(nodes.reshape(len(nodes), -1, self.join.in_features)).tanh(), dim=-1
            )
            # A node without a right neighbour goes up as it is.
            levels.append((torch.where(mask[:, 1::2, None], parents, nodes[:, ::2]), mask := mask[:, ::2]))
        return levels

    def loss(self, sentences: Sentences) -> Tensor:
        """Return the mean squared distance between a word and what a node above it unfolds into."""
        levels = self.tree(sentences)
        words, real = levels[0]
        errors = []
        for height in range(1, len(levels)):
            nodes, is_joined = levels[height][0], levels[height - 1][1][:, 1::2]
            for _, mask in levels[height - 1 :: -1]:
                left, right = self.unfold(nodes).tanh().chunk(2, -1)
                nodes = torch.stack([torch.where(mask[:, 1::2, None], left, nodes), right], 2).flatten(1, 2)
            counted = real & is_joined.repeat_interleave(2**height, 1)
            errors.append(((nodes - words) ** 2).sum(-1)[counted])
        return torch.cat(errors).sum() / max(sum(map(len, errors)), 1)


class ConvolutionalLanguageModel(ConvolutionalEncoder):
    """CNNLM. The sentence's vector, averaged with the last few words', must tell the next word from noise words."""

    context_words = 3
    noise_words = 10

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config, windows=(5,))
        size = self.embeddings.size
        self.project = nn.Linear(self.candidate_size, size)
        self.context = nn.Linear(size, size, bias=False)
        self.target = nn.Linear(size, size + 1)  # a word's output vector, and its bias
        self.candidate_size = size

    def read_candidates(self, candidates: Sentences) -> Tensor:
        return self.project(super().read_candidates(candidates))

    def loss(self, sentences: Sentences) -> Tensor:
        """Noise-contrastive estimation. Noise is drawn from the batch's own words."""
        words = self.embeddings(sentences)
        owners = as_tensor(numbered(list(map(len, sentences))), words)
        total, contexts = self.read_candidates(sentences).index_select(0, owners), self.context(words)
        for shift in range(1, self.context_words + 1):
            same = (owners.roll(shift) == owners) & (torch.arange(len(owners), device=words.device) >= shift)
            total = total + contexts.roll(shift, 0) * same[:, None]
        predicted = functional.pad(total / (self.context_words + 1) * words.shape[1] ** -0.5, (0, 1), value=1.0)

        _, numbers, counts = np.unique(
            [word for own in sentences for word in own], return_inverse=True, return_counts=True
        )
        log_noise = as_tensor(np.log(counts / len(numbers))[numbers], words).float()
        noise = torch.randint(len(words), (self.noise_words,), device=words.device)
        # Each offset pairs every place with another place's word, which is a draw from the batch's unigrams.
        targets, offsets = self.target(words), [0, *noise.tolist()]
        scores = torch.stack([(predicted * targets.roll(offset, 0)).sum(1) for offset in offsets], 1).float()
        noise_scores = torch.stack([log_noise.roll(offset) for offset in offsets], 1)
        return noise_contrastive_loss(scores - math.log(len(counts)), noise_scores)


def noise_contrastive_loss(scores: Tensor, log_noise: Tensor) -> Tensor:
    """Both are `(places, 1 + k)`: log-probabilities of the true word and k others, by the model and as noise."""
    logits = scores - log_noise - math.log(scores.shape[1] - 1)
    return -(functional.logsigmoid(logits[:, 0]) + functional.logsigmoid(-logits[:, 1:]).sum(1)).mean()
