"""What maximum likelihood and reinforcement learning of the pointer network share: candidates, and validation."""

import json
from typing import NamedTuple

import numpy as np
import torch
from datasets import Dataset
from datasets.fingerprint import Hasher
from torch import Tensor

from ...extractor.budget import Budget
from ...extractor.coverage import Coverage
from ...extractor.pointer import STOP, Memory, PointerNetwork
from ...extractor.salience import SalienceEncoder
from ...layers import MASKED, as_tensor, fast_precision
from ...modeling import CondenseSelectModel
from ...text.candidate import Candidate
from ...text.document import Document
from ..corpora import read_document
from .base import Objective, Row, summary_figures


class Batch(NamedTuple):
    candidates: list[list[Candidate]]
    memory: Memory
    keys: tuple[Tensor, Tensor]
    siblings: Tensor  # (documents, actions, actions): whether two actions pick the same sentence
    coverages: list[Coverage]  # empty with the paper's encoder


class PointerObjective(Objective):
    """Trains the extractor of a composite model, whose abstractor stays as it is.

    Args:
        max_sentences: The paper's encoder is trained on this many sentences from the start of each document.
    """

    metric = "rouge"
    greater_is_better = True

    model: CondenseSelectModel

    def __init__(self, model: CondenseSelectModel, max_sentences: int = 30) -> None:
        super().__init__()
        if model.extractor.pointer is None:
            raise ValueError('This objective needs extractor_selector="pointer"')
        self.model, self.max_sentences = model, max_sentences
        self.reads_first = isinstance(model.extractor.encoder, SalienceEncoder)
        model.abstractor.requires_grad_(False)
        frozen = (
            model.extractor.encoder
            if self.reads_first
            else getattr(model.extractor.encoder.embeddings, "transformer", None)
        )
        if frozen is not None:
            frozen.requires_grad_(False)

    @property
    def pointer(self) -> PointerNetwork:
        assert self.model.extractor.pointer is not None
        return self.model.extractor.pointer

    def train(self, mode: bool = True) -> "PointerObjective":
        """No dropout: what is trained has none, and what is frozen must read as it will in use."""
        return super().train(False)

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        """Condense greedily and once. The cache serves every run that has the same frozen parts."""
        config = self.model.config
        frozen = [self.model.abstractor, *([self.model.extractor.encoder] if self.reads_first else [])]
        weights = [tensor.float().cpu().numpy() for part in frozen for tensor in part.state_dict().values()]
        settings = (config.stage_fields("abstractor"), config.extractor_shortlist_scale, self.max_sentences)
        beam_size, config.abstractor_beam_size = config.abstractor_beam_size, 1
        try:
            self.eval()
            return pairs.map(
                self._candidates,
                batched=True,
                batch_size=128,
                input_columns=["text", "split"],
                new_fingerprint=Hasher.hash((pairs._fingerprint, settings, weights)),
                desc="Condensing",
            )
        finally:
            config.abstractor_beam_size = beam_size

    @torch.no_grad()
    def _candidates(self, texts: list[str], splits: list[str]) -> dict[str, list[str]]:
        jobs = [self.model.read(Document.from_text(*pair), Budget()) for pair in zip(texts, splits, strict=True)]
        limit = None if self.reads_first else self.max_sentences
        sentences = [self.model.extractor.shortlist(*job[1:])[:limit] or [0] for job in jobs]
        with fast_precision(next(self.model.parameters())):
            candidates = self.model.condense(jobs, sentences)
        fields = [[(c.sentence, c.words, list(c.positions), c.level, c.text) for c in own] for own in candidates]
        return {"candidates": [json.dumps(own) for own in fields]}

    def encode(self, rows: list[Row]) -> Batch:
        extractor = self.model.extractor
        candidates = [_cached_candidates(row) for row in rows]
        readings = [extractor.read(read_document(row)) if self.reads_first else None for row in rows]
        memory = extractor.memory(candidates, readings)
        sentences = np.full(memory.mask.shape, -1)
        for row, own in zip(sentences, candidates, strict=True):
            row[1 : 1 + len(own)] = [candidate.sentence for candidate in own]
        siblings = as_tensor((sentences[:, None] == sentences[..., None]) & (sentences[..., None] >= 0), memory.mask)
        coverages = [Coverage(r, own, extractor.config) for r, own in zip(readings, candidates, strict=True) if r]
        return Batch(candidates, memory, self.pointer.keys(memory), siblings, coverages)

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

    def validate(self, rows: list[Row]) -> dict[str, float]:
        summaries = []
        for row in rows:
            job = self.model.read(read_document(row), Budget())
            candidates = _cached_candidates(row)
            selection = self.model.select(job, candidates, [len(candidate.words) for candidate in candidates])
            summaries.append([candidates[number] for number in selection.chosen])
        return summary_figures(summaries, rows)


def before_each(actions: Tensor) -> Tensor:
    """Shift `(documents, episodes, steps)` so that each step holds the action before it."""
    return torch.nn.functional.pad(actions[..., :-1], (1, 0), value=STOP)


def _cached_candidates(row: Row) -> list[Candidate]:
    return [Candidate(*fields) for fields in json.loads(row["candidates"])]
