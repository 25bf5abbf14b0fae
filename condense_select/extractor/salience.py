"""The densely supervised encoder: reads a document once, and predicts what a reference summary would hold."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..configuration import CondenseSelectConfig
from ..embeddings import StaticEmbeddings
from ..layers import BiLSTM, GatedConvolution, as_tensor, compute_dtype, group_mean, group_sum, in_even_rows
from .features import NUM_BUCKETS, NUM_FEATURES, Terms, word_features

MAX_REPEATS = 3  # the network predicts whether the reference holds a term once, twice and three times

_TYPICAL_LOG_LENGTH = 4.0
_WORD_DROPOUT = 0.1
_CHANNEL_DROPOUT = 0.1


class Salience(NamedTuple):
    """Predictions, as logits, about the reference summary of one text."""

    terms: Tensor  # (terms, MAX_REPEATS): it holds the term at least that often
    bigrams: Tensor  # (bigrams,): it holds the bigram
    aligned: Tensor  # (words,): one of its sentences aligns with this very word
    sentences: Tensor  # (sentences,): one of its sentences comes from this one
    log_length: Tensor  # (): its number of terms
    word_states: Tensor  # (words, hidden)


class SalienceEncoder(nn.Module):
    """Takes one text at a time. That keeps it in the CPU's cache, and no summary can depend on its batch."""

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        size = config.extractor_embedding_size
        self.candidate_size = 2 * size + 4  # as the extractor pools it for a pointer network
        self.embeddings = StaticEmbeddings(config.vocab_size, size)
        self.features = nn.EmbeddingBag(NUM_FEATURES * NUM_BUCKETS, size, mode="sum")
        nn.init.normal_(self.features.weight, std=0.05)
        self.convolutions = nn.ModuleList(GatedConvolution(size, dilation) for dilation in (1, 2, 1, 3))
        self.term_mixers = nn.ModuleList(_mlp(2 * size, size, size) for _ in range(2))

        self.sentence_norm = nn.LayerNorm(size)
        self.attention = nn.Linear(size, 3 * size)
        self.sentence_lstm = BiLSTM(3 * size, size // 2)
        self.to_words = nn.Linear(size, size)

        self.norm = nn.LayerNorm(size)
        self.word_head = nn.Linear(size, 3)
        self.term_head = _mlp(2 * size, size, MAX_REPEATS)
        self.sentence_head = _mlp(size, size, 1)
        self.length_head = _mlp(size, size, 1)

    def forward(self, text: Terms) -> Salience:
        table = self.features.weight
        words, terms, bigrams, sentences = (
            as_tensor(numbers, table) for numbers in (text.words, text.terms, text.bigrams, text.sentences)
        )
        vectors = self.embeddings.lookup(text.distinct_words)
        if self.training:  # names must not be learned by heart
            vectors = functional.dropout1d(vectors, _WORD_DROPOUT)
        dtype = compute_dtype(table)
        states = self.features(as_tensor(word_features(text), table)).to(dtype) + vectors.to(dtype).index_select(
            0, words
        )

        first, second, third, fourth = self.convolutions
        states = second(first(self._drop_channels(states)))
        states = states + self._mix_terms(0, states, terms)
        # The layers over sentences are too small to gain from a shorter number format.
        full_precision = torch.autocast(table.device.type, enabled=False)
        with full_precision:
            sentence_states = self._read_sentences(group_mean(states, sentences).to(table.dtype))
            context = self.to_words(sentence_states).to(dtype)
        states = third(states + context.index_select(0, sentences))
        states = states + self._mix_terms(1, states, terms)
        states = self._drop_channels(self.norm(fourth(states)))

        with full_precision:
            aligned, bigram, mention = self.word_head(states.to(table.dtype)).float().unbind(1)
            sentence_logits = self.sentence_head(group_mean(states, sentences).to(table.dtype))[:, 0].float()
            log_length = self.length_head(sentence_states.mean(0))[0].float()
        # Each mention of a term is a chance for it to reach the summary, so their odds add up.
        odds = mention.clamp(-15, 15).exp()
        total = group_sum(odds, terms) + 1e-9
        weighted = group_sum(states * (odds / total[terms]).to(dtype)[:, None], terms)
        term_logits = in_even_rows(self.term_head, torch.cat([weighted, group_mean(states, terms)], 1))
        return Salience(  # the offsets start training near the labels' base rates
            terms=term_logits.float() + total.log()[:, None] - 3,
            bigrams=(group_sum(bigram.clamp(-15, 15).exp(), bigrams) + 1e-9).log() - 3,
            aligned=aligned - 3,
            sentences=sentence_logits - 2,
            log_length=log_length + _TYPICAL_LOG_LENGTH,
            word_states=states,
        )

    def _mix_terms(self, layer: int, states: Tensor, terms: Tensor) -> Tensor:
        """Tell each word about all the mentions of its term, and about the document as a whole."""
        mentions = functional.layer_norm(group_mean(states, terms), states.shape[1:])
        mixed = in_even_rows(self.term_mixers[layer], torch.cat([mentions, mentions * mentions.mean(0)], 1))
        return mixed.index_select(0, terms)

    def _read_sentences(self, means: Tensor) -> Tensor:
        """Map `(sentences, hidden)` to the same, with the other sentences in view."""
        own = self.sentence_norm(means)
        query, key, value = self.attention(own).chunk(3, 1)
        similar = (query @ key.T * own.shape[1] ** -0.5).softmax(1) @ value
        inputs = torch.cat([own, own * similar, own * self.sentence_norm(means.mean(0))], 1)
        return self.sentence_lstm(inputs[None])[0]

    def _drop_channels(self, states: Tensor) -> Tensor:
        # One mask for the whole text: drawing one for each word would take as long as a layer.
        return states * functional.dropout(torch.ones_like(states[0]), _CHANNEL_DROPOUT) if self.training else states


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
