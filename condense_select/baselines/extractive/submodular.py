"""Selectors that greedily maximise a submodular function of the sentences' similarities (equations 1 and 2)."""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2, vq
from torch import Tensor
from torch.nn.functional import normalize

from ...extractor.budget import Choices, Chosen
from .ranking import Gains, Ranker, compared_originals, page_rank, product


def unit_vectors(vectors: Tensor) -> np.ndarray:
    return normalize(vectors.float(), dim=1).cpu().numpy().astype(float)


class CoverageAndDiversity(Ranker):
    """F(S) = L(S) + λ R(S), with the two functions of Lin and Bilmes (2011).

    L adds up, for each sentence, its similarities to the summary, up to a cap. R adds up, for each cluster of
    sentences, the square root of how central its members in the summary are.
    """

    diversity = 6.0  # λ
    saturation = 5.0  # the cap is this many times a sentence's mean similarity
    sentences_per_cluster = 5

    def gains(self, vectors: Tensor, choices: Choices) -> Gains:
        units, sentences = unit_vectors(vectors), compared_originals(choices.candidates)
        similarities = np.maximum(product(units, units[sentences].T), 0)  # (candidates, sentences)
        centrality = similarities.mean(1)
        caps, clusters = self.saturation * centrality[sentences], self.clusters(units, sentences)

        def gains(chosen: Chosen) -> np.ndarray:
            room = np.maximum(caps - similarities[list(chosen)].sum(0), 0)
            taken = np.bincount(clusters[list(chosen)], centrality[list(chosen)], clusters.max() + 1)[clusters]
            return np.minimum(similarities, room).sum(1) + self.diversity * (np.sqrt(taken + centrality) - taken**0.5)

        return gains

    def clusters(self, units: np.ndarray, sentences: np.ndarray) -> np.ndarray:
        seeds = units[sentences[:: self.sentences_per_cluster]]
        with warnings.catch_warnings(action="ignore"):  # that repeated sentences leave a cluster empty
            return vq(units, kmeans2(units[sentences], seeds, minit="matrix")[0])[0].astype(np.int64)


class Prestige(Ranker):
    """Q(S) = α Σ pᵢ² - Σ pᵢ Mᵢⱼ pⱼ, where M holds cosines and p is their PageRank."""

    prestige = 10.0  # α

    def gains(self, vectors: Tensor, choices: Choices) -> Gains:
        units, sentences = unit_vectors(vectors), compared_originals(choices.candidates)
        ranks = page_rank(np.maximum(product(units, units[sentences].T), 0), choices.candidates)

        def gains(chosen: Chosen) -> np.ndarray:
            overlap = np.maximum(units @ units[list(chosen)].T, 0) @ ranks[list(chosen)]
            return (self.prestige - 1) * ranks**2 - 2 * ranks * overlap

        return gains
