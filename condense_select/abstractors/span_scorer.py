"""A small network that tells which spans a sentence can lose and stay grammatical. It stands in for a parser."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..configuration import CondenseSelectConfig
from ..embeddings import StaticEmbeddings
from ..layers import MASKED, as_tensor, in_even_rows, length_mask, mlp, pad
from ..precision import compute_dtype
from ..recurrent import BiLSTM
from .base import MAX_SOURCE_WORDS

_DROPOUT = 0.1


class SpanScorer(nn.Module):
    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        size, hidden = config.abstractor_embedding_size, config.abstractor_hidden_size
        self.embeddings = StaticEmbeddings(config.vocab_size, size)
        self.lower, self.upper = BiLSTM(size, hidden), BiLSTM(2 * hidden, hidden)
        self.edges = mlp(2 * hidden, 2 * hidden, hidden)
        self.width_bias = nn.Parameter(torch.full((MAX_SOURCE_WORDS,), -5.0))

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return logits `(sentences, first word, last word)`. What is not a span is `MASKED`."""
        vectors = self.embeddings(sentences)
        if self.training:
            vectors = nn.functional.dropout1d(vectors, _DROPOUT / 2)
        vectors = vectors.to(compute_dtype(vectors))
        lengths = [len(sentence) for sentence in sentences]
        states = self.lower.read_each(vectors, lengths)
        states = states + self.upper.read_each(nn.functional.dropout(states, _DROPOUT, self.training), lengths)
        mask = length_mask(as_tensor(lengths, vectors))
        firsts, lasts = pad(in_even_rows(self.edges, states), mask).float().chunk(2, -1)

        places = torch.arange(mask.shape[1], device=mask.device)
        widths = places - places[:, None]
        with torch.autocast(mask.device.type, enabled=False):  # too small to repay a kernel for each shape
            logits = firsts @ lasts.transpose(1, 2) + self.width_bias[widths.clamp(0, MAX_SOURCE_WORDS - 1)]
        return logits.masked_fill((widths < 0) | ~mask[:, None], MASKED)
