"""Counts and positions of a document's words: what the salience network knows besides the words themselves.

A *term* is a stem, which is what ROUGE matches. A *bigram* is two terms in a row, with punctuation skipped.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..embeddings import number_words
from ..layers import numbered
from ..text.words import stem

NUM_FEATURES = 14
NUM_BUCKETS = 32

# Small counts keep a bucket each, and large ones share, up to the longest section.
_BUCKET = (
    np.minimum(np.arange(1 << 14), 4 * np.log(np.arange(1 << 14) + 1) + 1).astype(np.int64).clip(0, NUM_BUCKETS - 1)
)


@dataclass(frozen=True)
class Terms:
    """Every array has one entry for each word. Number 0 is the term of punctuation, and the bigram of no bigram."""

    distinct_words: list[str]
    words: np.ndarray  # numbers into `distinct_words`
    terms: np.ndarray
    bigrams: np.ndarray  # the one that ends on this word
    sentences: np.ndarray
    bounds: np.ndarray  # (sentences + 1)

    @classmethod
    def of(cls, words: list[str], bounds: list[int]) -> "Terms":
        distinct, numbers = number_words(words)
        terms = number_words(["", *map(stem, distinct)])[1][1:][numbers]
        edges = np.array(bounds) - bounds[0]
        sentences = numbered(np.diff(edges))
        return cls(distinct, numbers, terms, _extend(terms, terms, sentences), sentences, edges)


class Inputs(NamedTuple):
    """What the network reads: the `Terms` of several texts end to end. Each text's numbers follow the last one's."""

    distinct_words: list[str]
    words: np.ndarray
    terms: np.ndarray
    bigrams: np.ndarray
    sentences: np.ndarray
    features: np.ndarray  # (words, NUM_FEATURES)
    sizes: np.ndarray  # (4, texts): how many words, terms, bigrams and sentences each has

    @classmethod
    def of(cls, texts: Sequence[Terms]) -> "Inputs":
        counts = [(len(t.words), t.terms.max() + 1, t.bigrams.max() + 1, len(t.bounds) - 1) for t in texts]
        sizes = np.array(counts).T

        def join(name: str, own_sizes: np.ndarray) -> np.ndarray:
            firsts = own_sizes.cumsum() - own_sizes
            return np.concatenate([getattr(text, name) + first for text, first in zip(texts, firsts, strict=True)])

        distinct, words = texts[0].distinct_words, join("words", np.array([len(t.distinct_words) for t in texts]))
        if len(texts) > 1:
            distinct, numbers = number_words(list(chain.from_iterable(text.distinct_words for text in texts)))
            words = numbers[words]
        features = np.concatenate([word_features(text) for text in texts], dtype=np.int32)
        return cls(
            distinct,
            words,
            join("terms", sizes[1]),
            join("bigrams", sizes[2]),
            join("sentences", sizes[3]),
            features,
            sizes,
        )


def _extend(ngrams: np.ndarray, terms: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """Number the n-grams that are one term longer, each at the word that it ends on."""
    counted = np.flatnonzero(terms)
    before, after = counted[:-1], counted[1:]
    joined = (sentences[before] == sentences[after]) & (ngrams[before] > 0)
    before, after = before[joined], after[joined]
    longer = np.zeros_like(terms)
    longer[after] = np.unique(ngrams[before] * (len(terms) + 1) + terms[after], return_inverse=True)[1] + 1
    return longer


def earlier_occurrences(values: np.ndarray) -> np.ndarray:
    """For each entry, how many equal ones come before it."""
    order = np.argsort(values, kind="stable")
    ordered = values[order]
    earlier = np.empty_like(order)
    earlier[order] = np.arange(len(values)) - ordered.searchsorted(ordered)
    return earlier


def word_features(text: Terms) -> np.ndarray:
    """Return `(words, NUM_FEATURES)` rows of one embedding table."""
    terms, bigrams, sentences, bounds = text.terms, text.bigrams, text.sentences, text.bounds
    size, position = len(terms), np.arange(len(terms))
    is_term = terms > 0

    def frequency(numbers: np.ndarray) -> np.ndarray:
        return np.bincount(numbers)[numbers] * (numbers > 0)

    first_sentence = np.zeros(terms.max() + 1, np.int64)
    first_sentence[terms[::-1]] = sentences[::-1]
    letters = np.fromiter(map(len, text.distinct_words), np.int64, len(text.distinct_words))
    counts = np.stack(
        [
            sentences,
            len(bounds) - 2 - sentences,
            position - bounds[sentences],
            bounds[sentences + 1] - 1 - position,
            np.diff(bounds)[sentences] // 2,
            np.full(size, size // 64),
            frequency(terms),
            frequency(bigrams),
            frequency(_extend(bigrams, terms, sentences)),
            earlier_occurrences(terms) * is_term,
            earlier_occurrences(bigrams) * (bigrams > 0),
            first_sentence[terms] * is_term,
            letters[text.words],
        ],
        1,
    )
    buckets = np.column_stack([_BUCKET.take(counts, mode="clip"), position * NUM_BUCKETS // size])
    return buckets + np.arange(NUM_FEATURES) * NUM_BUCKETS
