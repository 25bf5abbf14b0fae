"""Encoders, which turn a passage's word vectors into what a decoder attends to. All sizes are the word vectors'."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration import CondenseSelectConfig
from ...layers import as_tensor, length_mask, pad
from ...recurrent import BiLSTM
from ...text import vocabulary
from ..layers import BiGRU


class Passages(NamedTuple):
    words: Sequence[Sequence[str]]
    vectors: Tensor  # (rows, source, size), zero on the padding
    mask: Tensor  # (rows, source)
    sentences: Tensor  # (rows, source): each word's sentence in its passage
    is_rare: Tensor  # (rows, source): the tokenizer has no single piece for it


class Encoded(NamedTuple):
    keys: Tensor  # (rows, source, size)
    values: Tensor  # (rows, source, size)
    whole: Tensor  # (rows, size)
    sentence_keys: Tensor | None = None  # (rows, source, size): of each word's sentence


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def sentence_shares(passages: Passages) -> Tensor:
    """Return `(rows, sentences, source)`, which takes the mean of each sentence's words."""
    members = (functional.one_hot(passages.sentences) * passages.mask[..., None]).mT.to(passages.vectors.dtype)
    return members / members.sum(-1, keepdim=True).clamp(min=1)


def of_own_sentence(values: Tensor, passages: Passages) -> Tensor:
    """Give each word its sentence's row of `(rows, sentences, size)`."""
    return values.gather(1, passages.sentences[..., None].expand(-1, -1, values.shape[-1]))


def _windows(values: Tensor, width: int) -> Tensor:
    """Return each place's neighbourhood: `(rows, source, width * size)`."""
    padded = functional.pad(values, (0, 0, width // 2, width // 2))
    return torch.cat([padded[:, shift : shift + values.shape[1]] for shift in range(width)], -1)


class BagOfWords(nn.Module):
    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()

    def forward(self, passages: Passages) -> Encoded:
        return Encoded(passages.vectors, passages.vectors, masked_mean(passages.vectors, passages.mask))


class Smoothing(BagOfWords):
    """The attention-based encoder of ABS. Attending to a word yields the mean of the words around it."""

    width = 5

    def forward(self, passages: Passages) -> Encoded:
        smoothed = _windows(passages.vectors, self.width).unflatten(-1, (self.width, -1)).mean(2)
        return super().forward(passages)._replace(values=smoothed)


class Convolutional(nn.Module):
    """Convolutions, each followed by a maximum over pairs and tanh, and last a maximum over time."""

    width = 3

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        size = config.abstractor_embedding_size
        self.layers = nn.ModuleList(nn.Linear(self.width * size, size) for _ in range(3))

    def forward(self, passages: Passages) -> Encoded:
        states, mask = passages.vectors, passages.mask
        for layer in self.layers:
            features = layer(_windows(states * mask[..., None], self.width)).tanh().masked_fill(~mask[..., None], -1)
            odd = features.shape[1] % 2
            states, mask = (
                functional.pad(features, (0, 0, 0, odd), value=-1).unflatten(1, (-1, 2)).amax(2),
                mask[:, ::2],
            )
        return Encoded(passages.vectors, passages.vectors, states.amax(1))


class Positional(nn.Module):
    """RAS: the keys are a convolution over the words and their positions, and the values the words themselves."""

    width = 5

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        self.positions = nn.Embedding(512, config.abstractor_embedding_size)
        self.convolution = nn.Linear(self.width * config.abstractor_embedding_size, config.abstractor_embedding_size)

    def forward(self, passages: Passages) -> Encoded:
        vectors, mask = passages.vectors, passages.mask
        placed = (vectors + 0.5 * self.positions.weight[: mask.shape[1]]) * mask[..., None]
        return Encoded(self.convolution(_windows(placed, self.width)), vectors, masked_mean(vectors, mask))


class Recurrent(nn.Module):
    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        self.lstm = BiLSTM(config.abstractor_embedding_size, config.abstractor_embedding_size // 2)

    def forward(self, passages: Passages) -> Encoded:
        states = self.lstm(passages.vectors, passages.mask.sum(1))
        return Encoded(states, states, masked_mean(states, passages.mask))


class FeatureRich(nn.Module):
    """Nallapati et al. (2016): words beside embedded features, a BiGRU over them, and another over the sentences."""

    bins = 12
    feature_size = 16

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        size = config.abstractor_embedding_size
        self.ranks = {word: rank for rank, word in enumerate(config.abstractor_generated_words)}
        self.features = nn.Embedding(4 * self.bins, self.feature_size)
        self.words = BiGRU(size + 4 * self.feature_size, size // 2)
        self.sentences = BiGRU(size, size // 2)
        self.feature_values = nn.Linear(4 * self.feature_size, size)

    def word_features(self, words: Sequence[str], is_rare: Sequence[bool]) -> list[tuple[int, int, int, int]]:
        """Return each word's part of speech, kind of entity, and bins of term and inverse document frequency."""
        counts, last = Counter(words), self.bins - 1
        return [
            (
                _part_of_speech(word),
                _entity(word, rare),
                min(counts[word], last),
                min(int(math.log2(1 + self.ranks[word])), last - 1) if word in self.ranks else last,
            )
            for word, rare in zip(words, is_rare, strict=False)
        ]

    def forward(self, passages: Passages) -> Encoded:
        vectors, mask = passages.vectors, passages.mask
        bins = as_tensor(
            [own for row in map(self.word_features, passages.words, passages.is_rare.tolist()) for own in row], mask
        )
        features = pad(self.features(bins + self.bins * torch.arange(4, device=mask.device)).flatten(1), mask)
        states = self.words(torch.cat([vectors, features], -1), mask.sum(1))
        lengths = passages.sentences.amax(1) + 1
        sentences = self.sentences(sentence_shares(passages) @ states, lengths)
        whole = masked_mean(sentences, length_mask(lengths))
        return Encoded(states, vectors + self.feature_values(features), whole, of_own_sentence(sentences, passages))


def _part_of_speech(word: str) -> int:
    """A guess from word lists and endings, since no tagger runs."""
    classes = (
        not word[0].isalnum(),
        word in ("a", "an", "the"),
        word in vocabulary.AUXILIARIES,
        word in vocabulary.FUNCTION_WORDS,
        vocabulary.is_number(word),
        *map(word.endswith, ("ed", "ing", "ly", "s")),
        True,
    )
    return classes.index(True)


def _entity(word: str, is_rare: bool) -> int:
    """A date, a number, a role, a likely name, or none."""
    is_date = word in vocabulary.MONTHS or word in vocabulary.TIME_WORDS
    return (is_date, vocabulary.is_number(word), word in vocabulary.ROLES, is_rare, True).index(True)


ENCODERS: dict[str, type[nn.Module]] = {
    "bag-of-words": BagOfWords,
    "convolutional": Convolutional,
    "smoothing": Smoothing,
    "positional": Positional,
    "bilstm": Recurrent,
    "feature-rich": FeatureRich,
}
