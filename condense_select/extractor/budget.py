"""The length that a summary must keep to, and which candidates can still join it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from ..text.candidate import Candidate
from ..text.readability import Readability

Chosen = tuple[int, ...]  # numbers of candidates

TYPICAL_SENTENCE = 20  # words


@dataclass(frozen=True)
class Budget:
    """`least` and `most` are in the unit of the candidates' sizes: words or tokens."""

    least: int = 0
    most: int | None = None
    sentences: int | None = None
    fill: bool = False  # go on until nothing more fits in `most`

    @property
    def demand(self) -> int:
        """About how many words the summary has to reach, whatever the extractor would prefer."""
        return max(self.least, (self.sentences or 0) * TYPICAL_SENTENCE, (self.most or 0) if self.fill else 0)

    def share(self, part: int, whole: int) -> "Budget":
        """Return the budget of `part` out of `whole` sentences."""

        def scale(amount: int) -> int:
            return -(-amount * part // whole)

        most = None if self.most is None else scale(self.most)
        return Budget(scale(self.least), most, self.sentences and scale(self.sentences), self.fill)

    def after(self, sizes: Sequence[int]) -> "Budget":
        """Return what is left once candidates of these sizes are in."""
        most = None if self.most is None else self.most - sum(sizes)
        sentences = None if self.sentences is None else self.sentences - len(sizes)
        return Budget(max(self.least - sum(sizes), 0), most, sentences, self.fill)


class Choices:
    """The rules that every selector obeys.

    Hard rules: a sentence is used once, and the budget is met exactly. If the candidates cannot meet it, the nearest
    budget that they can meet takes its place, and `exact` is false.

    Soft rules, broken only when the hard ones force it: no boilerplate, no repetition, no dangling opening.
    """

    def __init__(
        self,
        candidates: Sequence[Candidate],
        sizes: Sequence[int],
        budget: Budget,
        readability: Readability,
        soft_rules: bool = True,
    ) -> None:
        self.document, self.soft_rules = readability.document, soft_rules
        self.candidates, self.sizes, self.readability = candidates, sizes, readability
        self._stands_alone: dict[int, bool] = {}
        self._sizes_of: dict[int, list[int]] = {}
        for candidate, size in zip(candidates, sizes, strict=True):
            if budget.most is None or size <= budget.most:
                self._sizes_of.setdefault(candidate.sentence, []).append(size)
        self._shortest_first = sorted((min(own), sentence) for sentence, own in self._sizes_of.items())
        self.budget = self._nearest(budget)
        self.exact = self.budget == budget and bool(self._sizes_of)

    def is_met(self, chosen: Chosen) -> bool:
        left = self._left(chosen)
        return bool(chosen) and not left.least and not left.sentences

    def may_stop(self, chosen: Chosen) -> bool:
        return not self.budget.fill and self.is_met(chosen)

    def extensions(self, chosen: Chosen, scores: np.ndarray) -> Iterator[int]:
        """Yield the candidates that may be added, highest score first."""
        left = self._left(chosen)
        if left.sentences == 0:
            return
        others = [self.candidates[number] for number in chosen]
        used = {other.sentence for other in others}
        awkward, found = [], False
        for number in np.argsort(-scores, kind="stable").tolist():
            if self.candidates[number].sentence in used or (left.most is not None and self.sizes[number] > left.most):
                continue
            if self.soft_rules and not self._reads_well(number, others):
                awkward.append(number)
            elif self._can_finish(number, left, used):
                found = True
                yield number
        if not found and not self.is_met(chosen):
            awkward.sort(key=lambda number: any(self.candidates[number].words == other.words for other in others))
            yield from (number for number in awkward if self._can_finish(number, left, used))

    def _left(self, chosen: Chosen) -> Budget:
        return self.budget.after([self.sizes[number] for number in chosen])

    def _reads_well(self, number: int, others: list[Candidate]) -> bool:
        candidate, judge = self.candidates[number], self.readability
        if number not in self._stands_alone:
            self._stands_alone[number] = judge.stands_alone(candidate)
        return (
            self._stands_alone[number]
            and not any(judge.repeats(candidate, other) for other in others)
            and judge.follows(candidate, others)
        )

    def _can_finish(self, number: int, left: Budget, used: set[int]) -> bool:
        """Whether the budget can still be met after adding this candidate."""
        if not left.least and not left.sentences:
            return True
        left, used = left.after([self.sizes[number]]), used | {self.candidates[number].sentence}
        if left.least:
            return self._longest(left, used) >= left.least
        return self._most_sentences(left, used) >= (left.sentences or 0)

    def _nearest(self, budget: Budget) -> Budget:
        if budget.sentences:
            budget = replace(budget, sentences=min(budget.sentences, self._most_sentences(budget, set())))
        if budget.least:
            budget = replace(budget, least=min(budget.least, max(self._longest(budget, set()), 0)))
        return budget

    def _most_sentences(self, budget: Budget, used: set[int]) -> int:
        totals = accumulate(size for size, sentence in self._shortest_first if sentence not in used)
        return sum(budget.most is None or total <= budget.most for total in totals)

    def _longest(self, budget: Budget, used: set[int]) -> int:
        """Return the greatest total size within the budget, or the first one found that reaches `least`.

        This is subset sum. Bit `n` of `totals[k]` says that `k` sentences can add up to size `n`.
        """
        free = [own for sentence, own in self._sizes_of.items() if sentence not in used]
        if budget.most is None:
            return sum(sorted(map(max, free), reverse=True)[: budget.sentences])
        counted = budget.sentences is not None
        totals = [1] + [0] * (budget.sentences or 0)
        within = (2 << min(budget.most, sum(map(max, free)))) - 1
        for own in free:
            for count in range(len(totals) - 1, counted - 1, -1):
                fewer = totals[count - counted]
                for size in own:
                    totals[count] |= (fewer << size) & within
            if totals[-1] >> budget.least:
                break
        return totals[-1].bit_length() - 1
