"""What all training of a selector shares: candidates that are condensed once and cached, and validation by ROUGE."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Self

import torch
from datasets import Dataset

from ...embeddings import ContextualEmbeddings
from ...extractor.budget import Budget
from ...extractor.reading import Reading
from ...modeling import CondenseSelectModel
from ...precision import fast_precision
from ...text.candidate import Candidate, first_versions
from ...text.document import Document
from ..caching import map_rows, weights_of
from ..corpora import read_document
from .base import Objective, Row, summary_figures


class CandidateObjective(Objective):
    """Trains the extractor of a composite model, whose abstractor stays as it is.

    Args:
        max_sentences: Train on this many sentences from the start of each document, unless the encoder shortlists.
    """

    metric = "rouge"
    greater_is_better = True

    model: CondenseSelectModel

    def __init__(self, model: CondenseSelectModel, max_sentences: int = 30) -> None:
        super().__init__()
        self.model, self.max_sentences = model, max_sentences
        extractor = model.extractor
        self.frozen = [model.abstractor, *([extractor.encoder] if extractor.reads_first else [])]
        for part in chain(self.frozen, (own for own in extractor.modules() if isinstance(own, ContextualEmbeddings))):
            part.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        """What is frozen must read as it will in use, without dropout."""
        super().train(mode)
        for part in self.frozen:
            part.eval()
        return self

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        """Condense once, with the narrowest beam. The cache serves every run that has the same frozen parts."""
        config = self.model.config
        settings = (config.stage_fields("abstractor"), config.extractor_shortlist_scale, self.max_sentences)
        beam_size, config.abstractor_beam_size = config.abstractor_beam_size, self.model.abstractor.least_beam_size
        try:
            return map_rows(
                pairs,
                partial(_with_candidates, self.model.eval(), self.max_sentences),
                "Condensing",
                num_proc if self.model.device.type == "cpu" else None,  # a GPU cannot be shared with forked workers
                depends_on=(settings, weights_of(*self.frozen)),
                batch_size=128,
            )
        finally:
            config.abstractor_beam_size = beam_size

    def candidates(self, row: Row) -> tuple[list[Candidate], list[Candidate]]:
        """Return what the extractor sees, and what the summary gets for each, which differ if it selects first."""
        candidates = cached_candidates(row["candidates"])
        if not self.model.selects_first:
            return candidates, candidates
        return [candidate for candidate in candidates if candidate.level == "original"], first_versions(candidates)

    def readings(self, rows: Sequence[Row]) -> list[Reading | None]:
        extractor = self.model.extractor
        return [extractor.read(read_document(row)) if extractor.reads_first else None for row in rows]

    def validate(self, rows: list[Row]) -> dict[str, float]:
        summaries = []
        for row in rows:
            seen, written = self.candidates(row)
            job = self.model.read(read_document(row), Budget())
            selection = self.model.select(job, seen, [len(candidate.words) for candidate in seen])
            summaries.append([written[number] for number in selection.chosen])
        return summary_figures(summaries, rows)


def cached_candidates(cell: str) -> list[Candidate]:
    return [Candidate(*fields) for fields in json.loads(cell)]


@torch.no_grad()
def _with_candidates(
    model: CondenseSelectModel, max_sentences: int, texts: list[str], splits: list[str], summaries: list[str]
) -> dict[str, list[str]]:
    jobs = [model.read(Document.from_text(*pair), Budget()) for pair in zip(texts, splits, strict=True)]
    limit = None if model.extractor.reads_first else max_sentences
    sentences = [model.extractor.shortlist(*job[1:])[:limit] or [0] for job in jobs]
    with fast_precision(next(model.parameters())):
        candidates = model.condense(jobs, sentences)
    fields = [[(c.sentence, c.words, list(c.positions), c.level, c.text) for c in own] for own in candidates]
    return {"text": texts, "split": splits, "summary": summaries, "candidates": list(map(json.dumps, fields))}
