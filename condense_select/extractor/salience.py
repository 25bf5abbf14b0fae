"""The densely supervised encoder: reads a document once, and predicts what a reference summary would hold."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..configuration import CondenseSelectConfig
from ..convolution import GatedConvolution
from ..embeddings import StaticEmbeddings
from ..layers import MASKED, as_tensor, group_mean, group_sum, in_even_rows, length_mask, mlp, numbered, pad
from ..precision import compute_dtype
from ..recurrent import BiLSTM
from .features import NUM_BUCKETS, NUM_FEATURES, Inputs

MAX_REPEATS = 3  # the network predicts whether the reference holds a term once, twice and three times

_TYPICAL_LOG_LENGTH = 4.0
_WORD_DROPOUT = 0.1


class Salience(NamedTuple):
    """Predictions, as logits, about the reference summary of each text."""

    terms: Tensor  # (terms, MAX_REPEATS): it holds the term at least that often
    bigrams: Tensor  # (bigrams,): it holds the bigram
    aligned: Tensor  # (words,): one of its sentences aligns with this very word
    sentences: Tensor  # (sentences,): one of its sentences comes from this one
    log_length: Tensor  # (texts,): its number of terms
    word_states: Tensor  # (words, hidden)


class SalienceEncoder(nn.Module):
    """Summarizing gives it one text at a time, so that no summary can depend on its batch. Training gives several."""

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        size = config.extractor_embedding_size
        if config.extractor_contextual_config:
            raise ValueError('Contextual word vectors need extractor_encoder="hierarchical"')
        self.candidate_size = 2 * size + 4  # as the extractor pools it for a pointer network
        self.channel_dropout = 0.1
        self.embeddings = StaticEmbeddings(config.vocab_size, size)
        self.features = nn.EmbeddingBag(NUM_FEATURES * NUM_BUCKETS, size, mode="sum")
        nn.init.normal_(self.features.weight, std=0.05)
        self.convolutions = nn.ModuleList(GatedConvolution(size, dilation) for dilation in (1, 2, 1, 3))
        self.term_mixers = nn.ModuleList(mlp(2 * size, size, size) for _ in range(2))

        self.sentence_norm = nn.LayerNorm(size)
        self.attention = nn.Linear(size, 3 * size)
        self.sentence_lstm = BiLSTM(3 * size, size // 2)
        self.to_words = nn.Linear(size, size)

        self.norm = nn.LayerNorm(size)
        self.word_head = nn.Linear(size, 3)
        self.term_head = mlp(2 * size, size, MAX_REPEATS)
        self.sentence_head = mlp(size, size, 1)
        self.length_head = mlp(size, size, 1)

    def forward(self, inputs: Inputs) -> Salience:
        table = self.features.weight
        terms, bigrams, sentences, features = (as_tensor(numbers, table) for numbers in inputs[2:6])
        # The text that each word, term and sentence belongs to. A single text needs no such bookkeeping.
        word_texts, term_texts, sentence_texts = (
            as_tensor(numbered(sizes), table) if len(sizes) > 1 else None for sizes in inputs.sizes[[0, 1, 3]]
        )
        dtype = compute_dtype(table)
        states = self.features(features).to(dtype) + self._word_vectors(inputs).to(dtype)

        first, second, third, fourth = self.convolutions
        states = second(first(self._drop_channels(states, word_texts), word_texts), word_texts)
        states = states + self._mix_terms(0, states, terms, term_texts)
        # The layers over sentences are too small to gain from a shorter number format.
        full_precision = torch.autocast(table.device.type, enabled=False)
        with full_precision:
            sentence_states = self._read_sentences(group_mean(states, sentences).to(table.dtype), sentence_texts)
            context = self.to_words(sentence_states).to(dtype)
        states = third(states + context.index_select(0, sentences), word_texts)
        states = states + self._mix_terms(1, states, terms, term_texts)
        states = self._drop_channels(self.norm(fourth(states, word_texts)), word_texts)

        with full_precision:
            aligned, bigram, mention = self.word_head(states.to(table.dtype)).float().unbind(1)
            sentence_logits = self.sentence_head(group_mean(states, sentences).to(table.dtype))[:, 0].float()
            log_length = self.length_head(_text_means(sentence_states, sentence_texts))[:, 0].float()
        # Each mention of a term is a chance for it to reach the summary, so their odds add up.
        odds = mention.clamp(-15, 15).exp()
        total = group_sum(odds, terms) + 1e-9
        weighted = group_sum(states * (odds / total.index_select(0, terms)).to(dtype)[:, None], terms)
        term_logits = in_even_rows(self.term_head, torch.cat([weighted, group_mean(states, terms)], 1))
        return Salience(  # the offsets start training near the labels' base rates
            terms=term_logits.float() + total.log()[:, None] - 3,
            bigrams=(group_sum(bigram.clamp(-15, 15).exp(), bigrams) + 1e-9).log() - 3,
            aligned=aligned - 3,
            sentences=sentence_logits - 2,
            log_length=log_length + _TYPICAL_LOG_LENGTH,
            word_states=states,
        )

    def _word_vectors(self, inputs: Inputs) -> Tensor:
        vectors = self.embeddings.lookup(inputs.distinct_words)
        if self.training:  # names must not be learned by heart
            vectors = functional.dropout1d(vectors, _WORD_DROPOUT)
        return vectors.index_select(0, as_tensor(inputs.words, vectors))

    def _mix_terms(self, layer: int, states: Tensor, terms: Tensor, texts: Tensor | None) -> Tensor:
        """Tell each word about all the mentions of its term, and about its text as a whole."""
        mentions = functional.layer_norm(group_mean(states, terms), states.shape[1:])
        whole = _spread(_text_means(mentions, texts), texts)
        return in_even_rows(self.term_mixers[layer], torch.cat([mentions, mentions * whole], 1)).index_select(0, terms)

    def _read_sentences(self, means: Tensor, texts: Tensor | None) -> Tensor:
        """Map `(sentences, hidden)` to the same, with the other sentences of each one's text in view."""
        lengths = None if texts is None else torch.bincount(texts)
        mask = None if lengths is None else length_mask(lengths)
        own = self.sentence_norm(means)
        own = own[None] if mask is None else pad(own, mask)  # (texts, sentences, hidden)
        query, key, value = self.attention(own).chunk(3, -1)
        scores = query @ key.mT * own.shape[-1] ** -0.5
        similar = (scores if mask is None else scores.masked_fill(~mask[:, None], MASKED)).softmax(-1) @ value
        whole = self.sentence_norm(_text_means(means, texts))[:, None]
        states = self.sentence_lstm(torch.cat([own, own * similar, own * whole], -1), lengths)
        return states[0] if mask is None else states[mask]

    def _drop_channels(self, states: Tensor, texts: Tensor | None) -> Tensor:
        if not self.training or not self.channel_dropout:
            return states
        # One mask for each text: drawing one for each word would take as long as a layer.
        kept = states.new_ones(1 if texts is None else int(texts[-1]) + 1, states.shape[1])
        return states * _spread(functional.dropout(kept, self.channel_dropout), texts)


def _text_means(values: Tensor, texts: Tensor | None) -> Tensor:
    return values.mean(0, keepdim=True) if texts is None else group_mean(values.float(), texts).to(values.dtype)


def _spread(rows: Tensor, texts: Tensor | None) -> Tensor:
    """Give each item the row of its text."""
    return rows if texts is None else rows.index_select(0, texts)
