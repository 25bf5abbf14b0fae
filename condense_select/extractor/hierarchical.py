"""The paper's candidate encoder (section 3.2): words, then candidates, then candidate sets, then the document."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..configuration import CondenseSelectConfig
from ..embeddings import ContextualEmbeddings, StaticEmbeddings
from ..layers import as_tensor, group_mean, in_even_rows, length_mask, mlp, numbered, pad
from ..recurrent import BiLSTM
from ..text.candidate import Candidate

WINDOWS = (3, 4, 5)
_MAX_WORDS = 100
_CANDIDATES_AT_ONCE = 512  # bounds the memory of a long document


class ConvolutionalEncoder(nn.Module):
    """Encodes each candidate by itself: a temporal convolution, with a maximum over time."""

    def __init__(self, config: CondenseSelectConfig, windows: Sequence[int] = WINDOWS) -> None:
        super().__init__()
        size, contextual = config.extractor_embedding_size, config.extractor_contextual_config
        self.widest = max(windows)
        self.embeddings = ContextualEmbeddings(contextual) if contextual else StaticEmbeddings(config.vocab_size, size)
        self.mlp = mlp(self.embeddings.size, size, size)
        self.convolutions = nn.ModuleList(nn.Linear(window * size, config.extractor_filters) for window in windows)
        self.candidate_size = len(windows) * config.extractor_filters

    def forward(self, documents: Sequence[Sequence[Candidate]]) -> Tensor:
        """Return the vectors of all the documents' candidates, one after another: `(candidates, candidate_size)`."""
        return encode_in_parts(self.read_candidates, documents)

    def read_candidates(self, candidates: Sequence[Sequence[str]]) -> Tensor:
        """Return `(candidates, windows * filters)`."""
        vectors = in_even_rows(self.mlp, self.embeddings(candidates))
        # Candidates lie end to end, with zeros between them so that no window spans two.
        gap = self.widest - 1
        lengths = np.array([len(words) for words in candidates])
        places = as_tensor(np.arange(lengths.sum()) + gap * numbered(lengths), vectors)
        rows = len(vectors) + gap * len(lengths)
        spaced = vectors.new_zeros(rows + gap, vectors.shape[1]).index_copy(0, places, vectors)
        features = in_even_rows(self._convolve, spaced)
        firsts = as_tensor(lengths.cumsum() - lengths, vectors)
        # CUDA has no gradient of this maximum in bfloat16.
        return functional.embedding_bag(places, features.float(), firsts, mode="max").relu().to(features.dtype)

    def _convolve(self, spaced: Tensor) -> Tensor:
        windows = torch.cat([spaced.roll(-shift, 0) for shift in range(self.widest)], 1)
        return torch.cat([layer(windows[:, : layer.in_features]) for layer in self.convolutions], 1)


class HierarchicalEncoder(ConvolutionalEncoder):
    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config)
        self.lstm = BiLSTM(self.candidate_size, config.extractor_hidden_size)
        self.candidate_size += 2 * config.extractor_hidden_size

    def forward(self, documents: Sequence[Sequence[Candidate]]) -> Tensor:
        """Return c = [r; h]."""
        local = super().forward(documents)
        numbers = [np.unique([c.sentence for c in candidates], return_inverse=True)[1] for candidates in documents]
        counts = np.array([own.max() + 1 for own in numbers])
        firsts = counts.cumsum() - counts
        sets = as_tensor(np.concatenate([own + first for own, first in zip(numbers, firsts, strict=True)]), local)
        lengths = as_tensor(counts, local)
        mask = length_mask(lengths)
        context = self.lstm(pad(group_mean(local, sets), mask), lengths)[mask]
        return torch.cat([local, context.index_select(0, sets)], 1)


def encode_in_parts(encode: Callable[[list[list[str]]], Tensor], documents: Sequence[Sequence[Candidate]]) -> Tensor:
    words = [candidate.words[:_MAX_WORDS] for candidates in documents for candidate in candidates]
    step = _CANDIDATES_AT_ONCE
    return torch.cat([encode(words[first : first + step]) for first in range(0, len(words), step)])
