"""Dense supervision for the salience encoder: a label for every term, bigram, word and sentence."""

import math
from typing import NamedTuple, cast

import numpy as np
import torch
from datasets import Dataset
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...extractor.extractor import CandidateExtractor
from ...extractor.features import Inputs, Terms
from ...extractor.reading import sections
from ...extractor.salience import MAX_REPEATS, Salience
from ...layers import as_tensor
from ...modeling import CondenseSelectModel
from ...text.document import Document
from ...text.words import stems
from ..caching import map_rows
from ..labels import dense_labels, reference_sentences
from .base import Objective, Row

# Each is a field of `Salience` and a column of labels.
_WEIGHTS = {"terms": 1.0, "bigrams": 1.0, "aligned": 0.5, "sentences": 1.0, "log_length": 10.0}


class Labelled(NamedTuple):
    inputs: Inputs
    labels: dict[str, np.ndarray]


class DenseSupervision(Objective):
    def __init__(self, model: CandidateExtractor | CondenseSelectModel) -> None:
        super().__init__()
        self.model = model
        if not self.extractor.reads_first:
            raise ValueError('Dense supervision needs extractor_encoder="salience"')

    @property
    def extractor(self) -> CandidateExtractor:
        return cast(CandidateExtractor, getattr(self.model, "extractor", self.model))

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        return map_rows(pairs, label_sections, "Labelling words", num_proc).with_format("numpy")

    @staticmethod
    def collate(rows: list[Row]) -> Labelled:
        inputs = Inputs.of([Terms.of(row["words"].split(" "), row["bounds"].tolist()) for row in rows])
        return Labelled(inputs, {name: np.concatenate([row[name] for row in rows], dtype="f4") for name in _WEIGHTS})

    def predict(self, batch: Labelled) -> tuple[Salience, Labelled]:
        return self.extractor.encoder(batch.inputs), batch

    def forward(self, batch: Labelled) -> Tensor:
        return self._losses(*self.predict(batch))["loss"]

    def validate(self, rows: list[Row]) -> dict[str, float]:
        return {name: float(loss) for name, loss in self._losses(*self.predict(self.collate(rows))).items()}

    def _losses(self, predicted: Salience, batch: Labelled) -> dict[str, Tensor]:
        sizes = batch.inputs.sizes
        firsts = dict(zip(("terms", "bigrams"), (sizes.cumsum(1) - sizes)[1:3], strict=True))
        means = {}
        for name in _WEIGHTS:
            outputs = getattr(predicted, name)
            labels = as_tensor(batch.labels[name], outputs).view_as(outputs)
            if name == "log_length":
                losses = (outputs - labels) ** 2
            else:
                losses = binary_cross_entropy_with_logits(outputs, labels, reduction="none")
            if name in firsts:  # each text's first term and bigram stand for punctuation
                losses = losses.index_fill(0, as_tensor(firsts[name], losses), 0)
            means[name] = losses.sum() / sizes.shape[1]
        return {"loss": torch.stack([means[name] * weight for name, weight in _WEIGHTS.items()]).sum() / 100, **means}


def label_sections(texts: list[str], splits: list[str], summaries: list[str]) -> dict[str, list]:
    """Give a row for each section, as `reading.read` will meet them."""
    rows: dict[str, list] = {name: [] for name in ("words", "bounds", *_WEIGHTS)}
    for text, split, summary in zip(texts, splits, summaries, strict=True):
        document = Document.from_text(text, split)
        references = list(map(stems, reference_sentences(summary)))
        labels = dense_labels(document, references)
        parts = sections(document)
        for part in parts:
            bounds = document.bounds[part.start : part.stop + 1]
            own = slice(bounds[0], bounds[-1])
            numbers = Terms.of(document.words[own], bounds)
            repeats, bigrams = np.zeros(numbers.terms.max() + 1), np.zeros(numbers.bigrams.max() + 1, np.int8)
            repeats[numbers.terms], bigrams[numbers.bigrams] = labels["repeats"][own], labels["bigram"][own]
            rows["words"].append(" ".join(document.words[own]))
            rows["bounds"].append(bounds)
            rows["terms"].append((repeats[:, None] > np.arange(MAX_REPEATS)).astype(np.int8).ravel())
            rows["bigrams"].append(bigrams)
            rows["aligned"].append(np.array(labels["aligned"][own], np.int8))
            rows["sentences"].append(labels["chosen"][part.start : part.stop])
            rows["log_length"].append([math.log(sum(map(len, references)) / math.sqrt(len(parts)))])
    return rows
