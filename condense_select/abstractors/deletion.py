"""The abstractor that condenses by deleting safe spans, so every word it keeps is the source's, in order."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby

import torch

from ..configuration import CondenseSelectConfig
from ..precision import fast_precision
from ..text.candidate import LEVELS, Candidate, compression_level
from ..text.claims import Claim, Span
from .base import Abstractor, Request
from .span_scorer import SpanScorer

_SENTENCES_AT_ONCE = 64
_COMPRESSION_RATIOS = (0.25, 0.6)  # the share of words that each level aims to remove, unless their worth is known


class SpanDeletionAbstractor(Abstractor):
    """Writes a version at each compression level."""

    gains_from_batches = False

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config)
        self.scorer = SpanScorer(config)
        self.post_init()

    @torch.no_grad()
    def shorten(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        versions: list[list[Candidate]] = []
        # Documents never share a batch, so not even rounding can make one's summary depend on another.
        for document, group in groupby(requests, key=lambda request: request[0]):
            own = list(group)
            for first in range(0, len(own), _SENTENCES_AT_ONCE):
                batch = own[first : first + _SENTENCES_AT_ONCE]
                spans = self.grammatical_spans([document.sentence_words(sentence) for _, sentence, _ in batch])
                versions += map(self._versions, batch, spans)
        return versions

    def grammatical_spans(self, sentences: Sequence[Sequence[str]]) -> list[list[Span]]:
        confidence = self.config.abstractor_span_confidence
        spans: list[list[Span]] = [[] for _ in sentences]
        with fast_precision(self.scorer.width_bias):
            logits = self.scorer(sentences)
        for number, first, last in (logits > math.log(confidence / (1 - confidence))).nonzero().tolist():
            spans[number].append((first, last + 1))
        return spans

    def _versions(self, request: Request, grammatical: list[Span]) -> list[Candidate]:
        document, sentence, worth = request
        positions = document.positions(sentence)
        claim = Claim(document, sentence)
        spans = claim.deletable(grammatical)
        if not spans:
            return []
        counted = [word[0].isalnum() for word in claim.words]

        versions: list[Candidate] = []
        for level, threshold, ratio in zip(LEVELS, self.config.abstractor_thresholds, _COMPRESSION_RATIOS, strict=True):
            if worth is None:
                deleted = closest_deletion(spans, ratio * len(positions), claim.clutter)
            else:
                own = worth[positions.start : positions.stop].tolist()
                bar = threshold * sum(own) / max(sum(counted), 1)
                totals = [
                    0.0,
                    *accumulate((bar - value) * is_word for value, is_word in zip(own, counted, strict=True)),
                ]
                gains = {span: totals[span[1]] - totals[span[0]] for span in spans}
                deleted = best_deletion(gains | {span: gains[span] + 1e3 for span in spans if claim.is_clutter(span)})
            # What is left must still say something, so the longest cuts are given back until it does.
            deleted.sort(key=lambda span: span[1] - span[0])
            while deleted and not claim.survives(deleted):
                deleted.pop()
            kept = sorted(set(range(len(positions))).difference(*(range(*span) for span in deleted)))
            words = [claim.words[place] for place in kept]
            if deleted and all(words != version.words for version in versions):
                versions.append(Candidate.condensed(document, sentence, words, [positions[i] for i in kept], level))
        if len(versions) == 1:  # with no other to be lower or higher than, it is judged by its length
            return [replace(versions[0], level=compression_level(len(positions), len(versions[0].words)))]
        return versions


def best_deletion(gains: dict[Span, float]) -> list[Span]:
    """Dynamic programming: the spans with the greatest total gain, no two of which overlap or touch.

    The scorer judges each span with its neighbours in place, so two that touch could leave a stray comma.
    """
    solved: list[tuple[int, float, list[Span]]] = [(-1, 0.0, [])]  # the best choice that ends by each place
    for span in sorted(gains, key=lambda span: span[::-1]):
        _, total, chosen = next(entry for entry in reversed(solved) if entry[0] < span[0])
        if total + gains[span] > solved[-1][1]:
            solved.append((span[1], total + gains[span], [*chosen, span]))
    return solved[-1][2]


def closest_deletion(spans: Sequence[Span], words: float, required: Sequence[Span]) -> list[Span]:
    """The spans, no two of which overlap or touch, that come closest to removing this many words."""
    ways: dict[int, list[Span]] = {0: []}  # for each number of words, the way to remove it that ends soonest
    for span in sorted(spans, key=lambda span: span[::-1]):
        for removed, chosen in list(ways.items()):
            if not chosen or chosen[-1][1] < span[0]:
                ways.setdefault(removed + span[1] - span[0], [*chosen, span])

    def misses(removed: int) -> tuple[int, float]:
        left_in = sum(not any(a <= first and last <= b for a, b in ways[removed]) for first, last in required)
        return left_in, abs(removed - words)

    return ways[min(ways, key=misses)]
