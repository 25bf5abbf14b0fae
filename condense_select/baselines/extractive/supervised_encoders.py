"""Sentence encoders that are trained together with their selector (sections 3.1.3 to 3.1.5)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ...configuration import CondenseSelectConfig
from ...embeddings import StaticEmbeddings
from ...extractor.hierarchical import ConvolutionalEncoder, encode_in_parts
from ...layers import as_tensor, length_mask, pad
from ...text.candidate import Candidate
from ..layers import BiGRU
from .classic import Counts
from .grid import grid_mask, over_sentences
from .ranking import originals


class SummaryPrior(ConvolutionalEncoder):
    """PriorSum: a maximum over time and then over window sizes, beside three features of the sentence's document."""

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config, windows=(1, 2, 3))
        self.candidate_size = config.extractor_filters + 3

    def forward(self, documents: Sequence[Sequence[Candidate]]) -> Tensor:
        prior = super().forward(documents).unflatten(1, (len(self.convolutions), -1)).amax(1)
        features = np.concatenate([document_features(candidates) for candidates in documents])
        return torch.cat([prior, as_tensor(features, prior).to(prior.dtype)], 1)


def document_features(candidates: Sequence[Candidate]) -> np.ndarray:
    """Return each candidate's position, and its words' mean frequency in the document and among the sentences.

    The last stands in for the frequency in a cluster of documents.
    """
    counts, sentences = Counts.of(candidates), originals(candidates)
    owners, terms = counts.distinct()
    spread = np.bincount(terms[np.isin(owners, sentences)], minlength=len(counts.names)) / len(sentences)
    lengths = np.maximum(counts.lengths, 1)
    position = np.array([(1 + candidate.sentence) ** -0.5 for candidate in candidates])
    frequency = counts.frequencies / max(counts.frequencies.max(), 1)
    return 4 * np.stack([position, counts.totals(frequency) / lengths, counts.totals(spread) / lengths], 1)


class ConvolutionThenLSTM(ConvolutionalEncoder):
    """NN-SE: the CNN's vector s beside the state h of an LSTM that reads those vectors."""

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config)
        self.cell = nn.LSTMCell(self.candidate_size, config.extractor_hidden_size)
        self.candidate_size += config.extractor_hidden_size

    def forward(self, documents: Sequence[Sequence[Candidate]]) -> Tensor:
        local = super().forward(documents)
        mask = grid_mask(documents, local)
        return torch.cat([local, over_sentences(self.cell, pad(local, mask), mask)[mask]], 1)


class TwoLevelGRU(nn.Module):
    """SummaRuNNer: a bidirectional GRU over the sentences, which are the mean states of another over their words."""

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        hidden = config.extractor_hidden_size
        self.embeddings = StaticEmbeddings(config.vocab_size, config.extractor_embedding_size)
        self.words = BiGRU(config.extractor_embedding_size, hidden // 2)
        self.forwards, self.backwards = (nn.GRUCell(2 * (hidden // 2), hidden) for _ in range(2))
        self.candidate_size = 2 * hidden

    def forward(self, documents: Sequence[Sequence[Candidate]]) -> Tensor:
        local = encode_in_parts(self.read_candidates, documents)
        mask = grid_mask(documents, local)
        inputs = pad(local, mask)
        states = [over_sentences(self.forwards, inputs, mask), over_sentences(self.backwards, inputs, mask, True)]
        return torch.cat(states, -1)[mask]

    def read_candidates(self, candidates: Sequence[Sequence[str]]) -> Tensor:
        vectors = self.embeddings(candidates)
        lengths = as_tensor(list(map(len, candidates)), vectors)
        return self.words(pad(vectors, length_mask(lengths)), lengths).sum(1) / lengths[:, None]
