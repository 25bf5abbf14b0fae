"""The second stage: an encoder that has the whole document in view, and a selector."""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..configuration import CondenseSelectConfig, find_part
from ..layers import as_tensor, group_mean, numbered
from ..precision import fast_precision
from ..pretrained import CondenseSelectPreTrainedModel
from ..text.candidate import GENERATED, Candidate
from ..text.document import Document
from ..text.readability import Readability
from .budget import Budget, Choices
from .coverage import Coverage, coverage_search
from .hierarchical import HierarchicalEncoder
from .pointer import PointerNetwork
from .reading import Reading, read
from .salience import SalienceEncoder
from .selector import Selection, Selector

# An encoder has a `candidate_size`, and maps documents' candidates to vectors unless it reads first.
ENCODERS: dict[str, Callable[[CondenseSelectConfig], Any]] = {
    "hierarchical": HierarchicalEncoder,
    "salience": SalienceEncoder,
}
SELECTORS: dict[str, type[Selector] | None] = {"pointer": PointerNetwork, "coverage": None}


class CandidateExtractor(CondenseSelectPreTrainedModel):
    base_model_prefix = "extractor"
    _keys_to_ignore_on_load_unexpected = (r"^abstractor\.",)  # type: ignore[assignment]

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config)
        self.encoder: Any = find_part("extractor_encoder", config.extractor_encoder, ENCODERS)(config)
        kind = find_part("extractor_selector", config.extractor_selector, SELECTORS)
        if kind is None and not self.reads_first:
            raise ValueError('The coverage selector needs the predictions of extractor_encoder="salience"')
        if kind and kind.reads_vectors and not self.encoder.candidate_size:
            raise ValueError(f"The {config.extractor_selector} selector needs an extractor_encoder that gives vectors")
        selector = kind(config, self.encoder.candidate_size) if kind else None
        self.pointer = selector if isinstance(selector, PointerNetwork) else None
        self.ranker = None if self.pointer else selector
        self.post_init()

    @property
    def reads_first(self) -> bool:
        return isinstance(self.encoder, SalienceEncoder)

    @property
    def selector(self) -> Selector | None:
        """Coverage search has no module: it works on the reading alone."""
        return self.pointer or self.ranker

    @torch.no_grad()
    def read(self, document: Document) -> Reading | None:
        """Read a document before it is condensed. The paper's encoder has nothing to say until it sees candidates."""
        if not self.reads_first:
            return None
        with fast_precision(self.encoder.features.weight):
            return read(self.encoder, document, keep_states=self.selector is not None)

    def shortlist(self, readability: Readability, reading: Reading | None, budget: Budget) -> Sequence[int]:
        """Return the sentences that have a chance of being selected, in order. No others need condensing."""
        document = readability.document
        if reading is None:
            return range(document.num_sentences)
        room = self.config.extractor_shortlist_scale * max(reading.summary_length, budget.demand / 2)
        sentences, seen = [], set()
        for sentence in np.argsort(-reading.sentence_scores, kind="stable").tolist():
            words = tuple(document.sentence_words(sentence))
            if words not in seen and readability.is_prose(sentence):
                seen.add(words)
                sentences.append(sentence)
                room -= len(words)
                if room <= 0 and len(sentences) >= 2 * (budget.sentences or 3):
                    break
        return sorted(sentences)

    def vectors(self, candidates: Sequence[Sequence[Candidate]], readings: Sequence[Reading | None]) -> Tensor:
        """Encode several documents' candidates, one after another: `(candidates, candidate_size)`."""
        if not self.reads_first:
            return self.encoder(candidates)
        pairs = zip(readings, candidates, strict=True)
        return torch.cat([_pool(reading, own).to(self.dtype) for reading, own in pairs if reading])

    @torch.no_grad()
    def select(self, choices: Choices, reading: Reading | None, share: float = 1.0) -> Selection:
        """Pick among the candidates of one document, or of the given share of it."""
        coverage = Coverage(reading, choices.candidates, self.config, share, choices.budget.demand) if reading else None
        if selector := self.selector:
            vectors = self.vectors([choices.candidates], [reading]) if selector.reads_vectors else torch.empty(0)
            chosen, scores = selector.choose(vectors, choices, coverage)
        else:
            assert coverage is not None
            chosen = coverage_search(coverage, choices, self.config.extractor_beam_size)
        return Selection(chosen, coverage.scores_alone() if coverage else scores)


def _pool(reading: Reading, candidates: Sequence[Candidate]) -> Tensor:
    """Describe each candidate by the words it keeps, those of its sentence, and its size."""
    states, bounds = reading.word_states, reading.text.bounds
    assert states is not None

    def mean_states(groups: list[Sequence[int]]) -> Tensor:
        owners = numbered([len(group) for group in groups])
        return group_mean(states[as_tensor(list(chain(*groups)), states)].float(), as_tensor(owners, states))

    kept: list[Sequence[int]] = [[at for at in candidate.positions if at != GENERATED] for candidate in candidates]
    whole: list[Sequence[int]] = [range(bounds[c.sentence], bounds[c.sentence + 1]) for c in candidates]
    sizes = [
        [math.log(len(c.words)) - 3, len(own) / len(c.words), len(own) / len(source), c.level == "original"]
        for c, own, source in zip(candidates, kept, whole, strict=True)
    ]
    return torch.cat([mean_states(kept), mean_states(whole), as_tensor(sizes, states).float()], 1)
