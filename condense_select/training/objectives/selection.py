"""What maximum likelihood and reinforcement learning of the pointer network share."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...extractor.coverage import Coverage
from ...extractor.pointer import STOP, Memory, PointerNetwork
from ...layers import MASKED, as_tensor
from ...modeling import CondenseSelectModel
from ...text.candidate import Candidate
from .base import Row
from .candidates import CandidateObjective


class Batch(NamedTuple):
    candidates: list[list[Candidate]]
    written: list[list[Candidate]]  # what the summary gets for each candidate
    memory: Memory
    keys: tuple[Tensor, Tensor]
    siblings: Tensor  # (documents, actions, actions): whether two actions pick the same sentence
    coverages: list[Coverage]  # empty with the paper's encoder


class PointerObjective(CandidateObjective):
    def __init__(self, model: CondenseSelectModel, max_sentences: int = 30) -> None:
        if model.extractor.pointer is None:
            raise ValueError('This objective needs extractor_selector="pointer"')
        super().__init__(model, max_sentences)

    @property
    def pointer(self) -> PointerNetwork:
        assert self.model.extractor.pointer is not None
        return self.model.extractor.pointer

    def encode(self, rows: list[Row]) -> Batch:
        extractor, readings = self.model.extractor, self.readings(rows)
        candidates, written = map(list, zip(*map(self.candidates, rows), strict=True))
        memory = self.pointer.memory(extractor.vectors(candidates, readings), [len(own) for own in candidates])
        sentences = np.full(memory.mask.shape, -1)
        for row, own in zip(sentences, candidates, strict=True):
            row[1 : 1 + len(own)] = [candidate.sentence for candidate in own]
        siblings = as_tensor((sentences[:, None] == sentences[..., None]) & (sentences[..., None] >= 0), memory.mask)
        coverages = [Coverage(r, own, extractor.config) for r, own in zip(readings, candidates, strict=True) if r]
        return Batch(candidates, written, memory, self.pointer.keys(memory), siblings, coverages)

    def logits(self, batch: Batch, previous: Tensor) -> Tensor:
        """Return the logits `(documents, episodes, steps, actions)`, with impossible actions masked.

        Args:
            previous: The action before each step, `(documents, episodes, steps)`.
        """
        logits, _ = self.pointer(batch.memory, batch.keys, previous, self.advantages(batch, previous))
        return logits.masked_fill(~self.possible(batch, previous), MASKED)

    def possible(self, batch: Batch, previous: Tensor) -> Tensor:
        """Selecting a candidate rules out its siblings, and a summary is never empty."""
        used = batch.siblings[torch.arange(len(previous), device=previous.device)[:, None, None], previous].cumsum(2)
        possible = batch.memory.mask[:, None, None] & (used == 0)
        possible[:, :, 0, STOP] = False
        return possible

    def advantages(self, batch: Batch, previous: Tensor) -> Tensor | None:
        if not batch.coverages:
            return None
        advantages = np.zeros((*previous.shape, batch.memory.mask.shape[1]), np.float32)
        for number, (coverage, episodes) in enumerate(zip(batch.coverages, previous.tolist(), strict=True)):
            for episode, actions in enumerate(episodes):
                covered = coverage.empty
                for step, action in enumerate(actions):
                    if action != STOP:
                        covered = coverage.add(covered, action - 1)
                    elif step:
                        break
                    advantages[number, episode, step, 1 : 1 + len(coverage.lengths)] = coverage.advantages(covered)
        return as_tensor(advantages, previous)


def before_each(actions: Tensor) -> Tensor:
    """Shift `(documents, episodes, steps)` so that each step holds the action before it."""
    return torch.nn.functional.pad(actions[..., :-1], (1, 0), value=STOP)
