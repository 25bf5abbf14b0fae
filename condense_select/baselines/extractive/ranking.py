"""What the survey's selectors share: they score every candidate, and take the best until the summary is long enough."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from ...extractor.budget import Choices, Chosen
from ...extractor.coverage import Coverage
from ...extractor.selector import Selection, Selector
from ...text.candidate import Candidate

DEFAULT_SENTENCES = 3
MOST_COMPARED_SENTENCES = 5000

Gains = Callable[[Chosen], np.ndarray]  # each candidate's score, given those chosen so far

_DAMPING = 0.85


class Ranker(Selector):
    searches_in_parts = False

    def gains(self, vectors: Tensor, choices: Choices) -> Gains:
        scores = self.scores(vectors, choices)
        return lambda chosen: scores

    def scores(self, vectors: Tensor, choices: Choices) -> np.ndarray:
        """A selector whose scores ignore what is chosen gives these in place of `gains`."""
        raise NotImplementedError

    def is_finished(self, choices: Choices, chosen: Chosen, following: int) -> bool:
        """Asked once the summary meets its budget. A ceiling is filled."""
        return choices.budget.most is None and len(chosen) >= DEFAULT_SENTENCES

    def choose(self, vectors: Tensor, choices: Choices, coverage: Coverage | None) -> Selection:
        gains = self.gains(vectors, choices)
        chosen: Chosen = ()
        while (number := next(choices.extensions(chosen, gains(chosen)), None)) is not None:
            if choices.is_met(chosen) and self.is_finished(choices, chosen, number):
                break
            chosen += (number,)
        return Selection(chosen, gains(()))


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Linear algebra goes through PyTorch, which keeps to its document's thread. NumPy's would fight for the cores."""
    return (torch.from_numpy(left) @ torch.from_numpy(right)).numpy()


def originals(candidates: Sequence[Candidate]) -> np.ndarray:
    """Return the numbers of the whole sentences. They stand for the document, and versions are scored against them."""
    return np.flatnonzero([candidate.level == "original" for candidate in candidates])


def compared_originals(candidates: Sequence[Candidate]) -> np.ndarray:
    numbers = originals(candidates)
    if len(numbers) > MOST_COMPARED_SENTENCES:
        raise ValueError(
            f"This baseline compares every two sentences, and takes {MOST_COMPARED_SENTENCES:,} at most. "
            f"The document has {len(numbers):,}."
        )
    return numbers


def page_rank(similarities: np.ndarray, candidates: Sequence[Candidate]) -> np.ndarray:
    """Return each candidate's PageRank. A version gets the votes that it would get in its original's place.

    Args:
        similarities: `(candidates, sentences)`, none negative.
    """
    nodes = originals(candidates)
    own = nodes.searchsorted(np.arange(len(candidates)), side="right") - 1
    edges = similarities * (own[:, None] != np.arange(len(nodes)))
    votes = _DAMPING * edges / np.maximum(edges[nodes].sum(0), 1e-12)
    floor = (1 - _DAMPING) / len(nodes)
    system = torch.from_numpy(np.eye(len(nodes)) - votes[nodes])
    return floor + product(votes, torch.linalg.solve(system, system.new_full((len(nodes),), floor)).numpy())
