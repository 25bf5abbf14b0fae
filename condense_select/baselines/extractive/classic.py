"""The selectors that need no training (section 2.3.2). They count words, and read no vectors."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from ...configuration import CondenseSelectConfig
from ...embeddings import number_words
from ...extractor.budget import Choices, Chosen
from ...layers import numbered
from ...text.candidate import Candidate
from ...text.document import Document
from ...text.vocabulary import FUNCTION_WORDS, SAYING, word_set
from ...text.words import split_words, stem
from .ranking import Gains, Ranker, compared_originals, page_rank, product

_STOP_WORDS = FUNCTION_WORDS | SAYING | word_set("s t re ve ll d m will may just very like get got only even")

_LUHN_GAP = 4  # other words between two significant ones
_KEYWORDS = 10
_IDEAL_LENGTH = 20  # words
_WORTH_OF_TENTHS = np.array([0.17, 0.23, 0.14, 0.08, 0.05, 0.04, 0.06, 0.04, 0.04, 0.15])  # PyTeaser's
_DENSE_CELLS = 1 << 18  # below this, making a sparse matrix takes longer than it saves


def content_term(word: str) -> str:
    """Return the stem, or nothing for punctuation and stop words."""
    return "" if word in _STOP_WORDS else stem(word)


class Counts(NamedTuple):
    """The candidates' words end to end, without punctuation."""

    names: list[str]  # of the terms. The first is empty, and stands for all stop words
    terms: np.ndarray
    owners: np.ndarray
    lengths: np.ndarray  # (candidates,)
    frequencies: np.ndarray  # (terms,): in the whole sentences

    @classmethod
    def of(cls, candidates: Sequence[Candidate]) -> "Counts":
        distinct, words = number_words(list(chain.from_iterable(candidate.words for candidate in candidates)))
        names, terms = number_words(["", *map(content_term, distinct)])
        is_word = np.array([word[0].isalnum() for word in distinct])[words]
        terms, owners = terms[1:][words][is_word], numbered([len(own.words) for own in candidates])[is_word]
        is_whole = np.array([candidate.level == "original" for candidate in candidates])[owners]
        frequencies = np.bincount(terms[is_whole & (terms > 0)], minlength=len(names))
        return cls(names, terms, owners, np.bincount(owners, minlength=len(candidates)), frequencies)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Add up a value of each term over each candidate's words."""
        return np.bincount(self.owners, values[self.terms], len(self.lengths))

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each pair of a candidate and a term that it holds, once."""
        return np.divmod(np.unique((self.owners * len(self.names) + self.terms)[self.terms > 0]), len(self.names))

    def shared(self, sentences: np.ndarray) -> np.ndarray:
        """Return how many distinct terms each candidate shares with each of some others."""
        shape, cells = (len(self.lengths), len(self.names)), self.distinct()
        if shape[0] * shape[1] < _DENSE_CELLS:
            held = np.zeros(shape, np.float32)
            held[cells] = 1
            return product(held, held[sentences].T)
        held = sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape)
        return (held @ held[sentences].T).toarray()


class NoEncoder(nn.Module):
    candidate_size = 0

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        self.anchor = nn.Parameter(torch.empty(0), requires_grad=False)  # transformers finds the device by a weight


class WordCounter(Ranker):
    reads_vectors = False


class Lead(WordCounter):
    def scores(self, vectors: Tensor, choices: Choices) -> np.ndarray:
        return 1 / np.array([1.0 + candidate.sentence for candidate in choices.candidates])

    def is_finished(self, choices: Choices, chosen: Chosen, following: int) -> bool:
        """It does not skip a sentence to fill its ceiling with a later, shorter one."""
        gap = choices.candidates[following].sentence - choices.candidates[chosen[-1]].sentence
        return (gap > 1 and choices.budget.most is not None) or super().is_finished(choices, chosen, following)


class Versions(WordCounter):
    """Takes all that the abstractor wrote, for one that summarizes the document by itself. Without any, it is lead."""

    def scores(self, vectors: Tensor, choices: Choices) -> np.ndarray:
        return np.array([(own.level != "original") + 1 / (2 + own.sentence) for own in choices.candidates])

    def is_finished(self, choices: Choices, chosen: Chosen, following: int) -> bool:
        if choices.candidates[chosen[0]].level == "original" or choices.budget.fill:
            return super().is_finished(choices, chosen, following)
        return choices.candidates[following].level == "original"


class Luhn(WordCounter):
    """A sentence is worth its best cluster of significant words: their number squared, over the cluster's length."""

    def scores(self, vectors: Tensor, choices: Choices) -> np.ndarray:
        counts, scores = Counts.of(choices.candidates), np.zeros(len(choices.candidates))
        places = np.flatnonzero(counts.frequencies[counts.terms] > 1)
        if len(places):
            owners = counts.owners[places]
            firsts = np.flatnonzero((np.diff(owners, prepend=-1) > 0) | (np.diff(places, prepend=0) > _LUHN_GAP + 1))
            ends = np.append(firsts[1:], len(places))
            np.maximum.at(scores, owners[firsts], (ends - firsts) ** 2 / (places[ends - 1] - places[firsts] + 1))
        return scores


class Teaser(WordCounter):
    """PyTeaser's four features, with its weights: the title's words, keywords, length and position."""

    def scores(self, vectors: Tensor, choices: Choices) -> np.ndarray:
        counts, document = Counts.of(choices.candidates), choices.document
        sentences = np.array([candidate.sentence for candidate in choices.candidates])
        has_heading = not document.title and _opens_with_heading(document)
        words = document.sentence_words(0) if has_heading else split_words(document.title)
        title = set(filter(None, map(content_term, words)))
        shared = counts.totals(np.array([name in title for name in counts.names])) / max(len(title), 1)

        keywords = np.argsort(-counts.frequencies, kind="stable")[:_KEYWORDS]
        worth = np.zeros(len(counts.names))
        worth[keywords] = counts.frequencies[keywords] / max(counts.frequencies[keywords].sum(), 1)
        length = np.maximum(1 - abs(counts.lengths - _IDEAL_LENGTH) / _IDEAL_LENGTH, 0)
        position = _WORTH_OF_TENTHS[10 * sentences // document.num_sentences]
        scores = (1.5 * np.minimum(shared, 1) + 2 * counts.totals(worth) + length + position) / 4
        return scores * (sentences > 0) if has_heading else scores


def _opens_with_heading(document: Document) -> bool:
    if document.num_sentences < 2 or document.has_full_stop(0):
        return False
    return "\n" in document.text[document.ends[document.bounds[1] - 1] : document.starts[document.bounds[1]]]


class LatentSemantics(WordCounter):
    """Gong and Liu (2001): the k-th sentence is the one that has most of the k-th singular vector of terms.

    Each sentence's vector has unit length, or the longest sentences would lead every topic.
    """

    def gains(self, vectors: Tensor, choices: Choices) -> Gains:
        sentences = compared_originals(choices.candidates)
        counts = Counts.of(choices.candidates)
        norms = np.sqrt(np.maximum(np.bincount(counts.distinct()[0], minlength=len(counts.lengths)), 1))
        shared = counts.shared(sentences) / norms[:, None] / norms[sentences]
        squares, singular_vectors = map(
            Tensor.numpy, torch.linalg.eigh(torch.from_numpy(shared[sentences]))
        )  # of AᵀA, weakest first
        topics = abs(product(shared, singular_vectors) / np.maximum(squares, 1e-6))[:, ::-1]
        return lambda chosen: topics[:, min(len(chosen), len(sentences) - 1)]


class TextRank(WordCounter):
    """Mihalcea and Tarau (2004): PageRank, where an edge is the shared terms over the sum of the log lengths."""

    def scores(self, vectors: Tensor, choices: Choices) -> np.ndarray:
        sentences = compared_originals(choices.candidates)
        counts = Counts.of(choices.candidates)
        logs = np.log(np.maximum(counts.totals(np.arange(len(counts.names)) > 0), 2))
        return page_rank(counts.shared(sentences) / (logs[:, None] + logs[sentences]), choices.candidates)
