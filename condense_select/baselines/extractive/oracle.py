"""The extractive labels of Nallapati et al. (2017): candidates are added greedily while the summary's ROUGE rises."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

from ...text.candidate import Candidate
from ...text.words import stems


def bigram_f1(bigrams: Sequence[Hashable], wanted: Sequence[Hashable]) -> float:
    return 2 * (Counter(bigrams) & Counter(wanted)).total() / max(len(bigrams) + len(wanted), 1)


def oracle(candidates: Sequence[Candidate], reference: Sequence[str]) -> list[int]:
    """Return the numbers of candidates, one of a sentence at most, by the F1 of terms and bigrams together."""

    def units(words: Sequence[str]) -> list[Hashable]:
        terms = stems(list(words))
        return [*terms, *pairwise(terms)]

    missing = Counter(units(reference))
    each = [units(candidate.words) for candidate in candidates]
    matching = {number: Counter(filter(missing.__contains__, own)) for number, own in enumerate(each)}
    chosen, matches, length = [], 0, missing.total()
    while matching:
        gains = {number: (own & missing).total() for number, own in matching.items()}
        best = max(gains, key=lambda number: (matches + gains[number]) / (length + len(each[number])))
        if gains[best] * length <= matches * len(each[best]):
            break
        chosen.append(best)
        matches, length, missing = matches + gains[best], length + len(each[best]), missing - matching[best]
        matching = {i: own for i, own in matching.items() if candidates[i].sentence != candidates[best].sentence}
    return chosen
