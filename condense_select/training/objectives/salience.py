"""Dense supervision for the salience encoder: a label for every term, bigram, word and sentence."""

import math
from typing import cast

import numpy as np
import torch
from datasets import Dataset
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...extractor.extractor import CandidateExtractor
from ...extractor.features import Terms
from ...extractor.reading import sections
from ...extractor.salience import MAX_REPEATS, SalienceEncoder
from ...layers import as_tensor
from ...modeling import CondenseSelectModel
from ...text.document import Document
from ...text.words import stems
from ..labels import dense_labels, reference_sentences
from .base import Objective, Row

_WEIGHTS = {"terms": 1.0, "bigrams": 1.0, "aligned": 0.5, "sentences": 1.0, "length": 10.0}


class DenseSupervision(Objective):
    def __init__(self, model: CandidateExtractor | CondenseSelectModel) -> None:
        super().__init__()
        self.model = model
        if not isinstance(self.extractor.encoder, SalienceEncoder):
            raise ValueError('Dense supervision needs extractor_encoder="salience"')

    @property
    def extractor(self) -> CandidateExtractor:
        return cast(CandidateExtractor, getattr(self.model, "extractor", self.model))

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        return pairs.map(
            _label_sections,
            batched=True,
            batch_size=200,
            input_columns=["text", "split", "summary"],
            remove_columns=pairs.column_names,
            num_proc=num_proc,
            desc="Labelling words",
        ).with_format("numpy")

    def forward(self, rows: list[Row]) -> Tensor:
        return self._losses(rows)["loss"]

    def validate(self, rows: list[Row]) -> dict[str, float]:
        return {name: float(loss) for name, loss in self._losses(rows).items()}

    def _losses(self, rows: list[Row]) -> dict[str, Tensor]:
        each = [self._text_losses(row) for row in rows]
        means = {name: torch.stack([losses[name] for losses in each]).mean() for name in _WEIGHTS}
        return {"loss": torch.stack([means[name] * weight for name, weight in _WEIGHTS.items()]).sum() / 100, **means}

    def _text_losses(self, row: Row) -> dict[str, Tensor]:
        text = Terms.of(row["words"].split(" "), row["bounds"].tolist())
        predicted = self.extractor.encoder(text)

        def loss(logits: Tensor, labels: np.ndarray) -> Tensor:
            return binary_cross_entropy_with_logits(
                logits, as_tensor(labels.astype(np.float32), logits), reduction="sum"
            )

        repeats, bigrams = np.zeros(len(predicted.terms)), np.zeros(len(predicted.bigrams))
        repeats[text.terms], bigrams[text.bigrams] = row["repeats"], row["bigram"]
        return {
            "terms": loss(predicted.terms[1:], repeats[1:, None] > np.arange(MAX_REPEATS)),
            "bigrams": loss(predicted.bigrams[1:], bigrams[1:]),
            "aligned": loss(predicted.aligned, row["aligned"]),
            "sentences": loss(predicted.sentences, row["chosen"]),
            "length": (predicted.log_length - math.log(row["reference_length"])) ** 2,
        }


def _label_sections(texts: list[str], splits: list[str], summaries: list[str]) -> dict[str, list]:
    """Give a row for each section, as `reading.read` will meet them."""
    rows: dict[str, list] = {
        name: [] for name in ("words", "bounds", "repeats", "bigram", "aligned", "chosen", "reference_length")
    }
    for text, split, summary in zip(texts, splits, summaries, strict=True):
        document = Document.from_text(text, split)
        references = list(map(stems, reference_sentences(summary)))
        labels = dense_labels(document, references)
        parts = sections(document)
        for part in parts:
            bounds = document.bounds[part.start : part.stop + 1]
            rows["words"].append(" ".join(document.words[bounds[0] : bounds[-1]]))
            rows["bounds"].append(bounds)
            for name in ("repeats", "bigram", "aligned"):
                rows[name].append(np.minimum(labels[name][bounds[0] : bounds[-1]], MAX_REPEATS).astype(np.int8))
            rows["chosen"].append(labels["chosen"][part.start : part.stop])
            rows["reference_length"].append(sum(map(len, references)) / math.sqrt(len(parts)))
    return rows
