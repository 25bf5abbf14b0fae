"""Selection by coverage: the salience predictions give any set of candidates an expected ROUGE F1."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ..configuration import CondenseSelectConfig
from ..text.candidate import GENERATED, Candidate
from .budget import Choices, Chosen
from .features import earlier_occurrences
from .reading import Reading
from .salience import MAX_REPEATS

_DEMAND_TO_REFERENCE = 1.5  # against a reference this much longer, good sentences keep gaining up to the demand


class Covered(NamedTuple):
    """A summary in the making."""

    chosen: Chosen
    seen: np.ndarray  # how often it holds each term and bigram
    matches: float  # expected, with the reference
    length: float  # its terms and the reference's together


class Coverage:
    """Expected matches with the reference, over the length of both.

    Terms stand for ROUGE-1, bigrams for ROUGE-2 and aligned words for ROUGE-L. A term that the summary already holds
    counts for less, so redundancy and length need no further rule.
    """

    def __init__(
        self,
        reading: Reading,
        candidates: Sequence[Candidate],
        config: CondenseSelectConfig,
        share: float = 1.0,
        demand: int = 0,
    ) -> None:
        """
        Args:
            share: How much of the summary these candidates are to supply.
            demand: The words that they must supply, even if fewer would score higher.
        """
        self.natural_length = reading.summary_length * config.extractor_length_scale
        reference_length = share * self.natural_length
        if demand > reference_length:
            reference_length = _DEMAND_TO_REFERENCE * demand
        text = reading.text
        positions = np.fromiter(chain.from_iterable(candidate.positions for candidate in candidates), np.int64)
        owners = np.repeat(np.arange(len(candidates)), [len(candidate.positions) for candidate in candidates])
        # A generated word adds to the length and is expected to match nothing.
        generated = positions == GENERATED
        counted = (text.terms[positions] > 0) & ~generated
        self.lengths = np.bincount(owners[counted], minlength=len(candidates)).astype(float)
        for index in np.flatnonzero(generated).tolist():
            first = owners.searchsorted(owners[index])
            self.lengths[owners[index]] += candidates[owners[index]].words[index - first][0].isalnum()

        run = np.cumsum(np.diff(positions, prepend=0) != 1)[counted]
        positions, owners = positions[counted], owners[counted]
        unbroken = np.flatnonzero((np.diff(run, prepend=-1) == 0) & (text.bigrams[positions] > 0))

        # An entry is a term or a bigram of a candidate. Its value depends on how often the summary has had it.
        self.values = np.zeros((len(positions) + len(unbroken), MAX_REPEATS + 1))
        aligned = config.extractor_alignment_weight * reading.aligned_probabilities[positions]
        self.values[: len(positions)] = aligned[:, None] / np.arange(1, MAX_REPEATS + 2)
        self.values[: len(positions), :MAX_REPEATS] += reading.term_probabilities[positions]
        bigrams = reading.bigram_probabilities[positions[unbroken]]
        self.values[len(positions) :, 0] = config.extractor_bigram_weight * bigrams

        units = np.concatenate([text.terms[positions], -text.bigrams[positions[unbroken]]])
        distinct, self.units = np.unique(units, return_inverse=True)
        self.owners = np.concatenate([owners, owners[unbroken]])
        self.repeats = earlier_occurrences(self.owners * len(distinct) + self.units)
        # Half goes to the condensed and half against the originals, or the bonus would make summaries longer.
        is_condensed = np.array([candidate.level != "original" for candidate in candidates])
        self.bonuses = config.extractor_condensed_bonus * (is_condensed - 0.5)
        self.rows = np.arange(len(units)) * (MAX_REPEATS + 1)
        self.empty = Covered((), np.zeros(len(distinct), np.int64), 0.0, reference_length)
        self.scale = 2 / (1 + config.extractor_bigram_weight + config.extractor_alignment_weight)

    def gains(self, summary: Covered) -> np.ndarray:
        """Return the expected matches that each candidate would add."""
        times = np.minimum(summary.seen[self.units] + self.repeats, MAX_REPEATS)
        return np.bincount(self.owners, self.values.take(self.rows + times), len(self.lengths)) + self.bonuses

    def scores(self, summary: Covered, gains: np.ndarray) -> np.ndarray:
        """Return the summary's expected F1, a weighted mean over the three measures, with each candidate added."""
        return self.scale * (summary.matches + gains) / (summary.length + self.lengths)

    def scores_alone(self) -> np.ndarray:
        """Return each candidate's expected F1 as the whole summary."""
        return self.scale * self.gains(self.empty) / (self.natural_length + self.lengths)

    def score(self, summary: Covered) -> float:
        return self.scale * summary.matches / summary.length

    def advantages(self, summary: Covered) -> np.ndarray:
        """Return by how many matches each candidate would beat the rate that keeps the expected F1 as it is."""
        return self.gains(summary) - self.lengths * summary.matches / summary.length

    def add(self, summary: Covered, number: int, gain: float | None = None) -> Covered:
        gain = self.gains(summary)[number] if gain is None else gain
        seen = summary.seen + np.bincount(self.units[self.owners == number], minlength=len(summary.seen))
        return Covered((*summary.chosen, number), seen, summary.matches + gain, summary.length + self.lengths[number])


def coverage_search(coverage: Coverage, choices: Choices, beam_size: int) -> Chosen:
    """Beam search for the set of candidates with the highest expected F1."""
    best: Covered | None = None
    beam = [coverage.empty]
    while beam:
        grown: dict[frozenset[int], tuple[float, Covered, int, float]] = {}
        for summary in beam:
            gains = coverage.gains(summary)
            scores = coverage.scores(summary, gains)
            numbers = list(islice(choices.extensions(summary.chosen, scores), beam_size))
            finished = not numbers or choices.may_stop(summary.chosen)
            if finished and (best is None or coverage.score(summary) > coverage.score(best)):
                best = summary
            for number in numbers:
                grown[frozenset((*summary.chosen, number))] = (scores[number], summary, number, gains[number])
        ranked = sorted(grown.values(), key=lambda option: -option[0])[:beam_size]
        if ranked and best and choices.may_stop(best.chosen) and ranked[0][0] <= coverage.score(best):
            break
        beam = [coverage.add(*option[1:]) for option in ranked]
    return best.chosen if best else ()


def word_worth(reading: Reading, config: CondenseSelectConfig) -> np.ndarray:
    """Return the matches that each word is expected to bring, not knowing what else the summary holds."""
    once, twice = reading.term_probabilities[:, 0], reading.term_probabilities[:, 1]
    # The more often a term occurs, the likelier that another sentence supplies its first mention.
    frequency = np.bincount(reading.text.terms)[reading.text.terms]
    supplied = 0.7 * (1 - 1 / np.sqrt(frequency))
    return (
        (1 - supplied) * once
        + supplied * twice
        + config.extractor_bigram_weight * reading.bigram_probabilities
        + config.extractor_alignment_weight * reading.aligned_probabilities
    )
