"""Teaches the span scorer the spans that `safe_spans` marks. Only this objective needs spaCy."""

from functools import partial

import torch
from datasets import Dataset
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...abstractors.base import MAX_SOURCE_WORDS, MIN_SOURCE_WORDS
from ...abstractors.deletion import SpanDeletionAbstractor
from ...layers import MASKED
from ...text.document import Document
from ...text.words import WORD, split_words, stems
from ..caching import map_rows
from ..labels import dense_labels, reference_sentences
from ..safe_spans import safe_spans
from .base import Objective, Row

_OPENING_SENTENCES = 2


class SafeSpanLikelihood(Objective):
    """Parses the sentences that the references come from, and the opening ones: the kind that gets condensed.

    Args:
        parser: The name or folder of an English spaCy pipeline.
    """

    model: SpanDeletionAbstractor

    def __init__(self, model: SpanDeletionAbstractor, parser: str) -> None:
        super().__init__()
        self.model, self.parser = model, parser

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        label = partial(_label_sentences, self.parser)
        return map_rows(pairs, label, "Parsing", num_proc, depends_on=self.parser, batch_size=2000)

    def forward(self, rows: list[Row]) -> Tensor:
        return self._loss(*self._logits_and_labels(rows))

    def validate(self, rows: list[Row]) -> dict[str, float]:
        """Also count, for each sentence, the spans that are labelled, predicted, and both."""
        logits, labels = self._logits_and_labels(rows)
        predicted = logits.sigmoid() > self.model.config.abstractor_span_confidence
        counts = {"labelled": labels, "predicted": predicted, "agreed": labels * predicted}
        return {"loss": float(self._loss(logits, labels))} | {k: float(v.sum()) / len(rows) for k, v in counts.items()}

    def _logits_and_labels(self, rows: list[Row]) -> tuple[Tensor, Tensor]:
        logits = self.model.scorer([row["words"].split(" ") for row in rows])
        labels = torch.zeros(logits.shape)
        for number, row in enumerate(rows):
            labels[number, row["firsts"], row["lasts"]] = 1
        return logits, labels.to(logits.device)

    def _loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        real = (logits > MASKED).float()
        return binary_cross_entropy_with_logits(logits, labels, real, reduction="sum") / len(logits)


def _label_sentences(parser: str, texts: list[str], splits: list[str], summaries: list[str]) -> dict[str, list]:
    import spacy  # an optional dependency

    sentences = []
    for text, split, summary in zip(texts, splits, summaries, strict=True):
        document = Document.from_text(text, split)
        chosen = dense_labels(document, list(map(stems, reference_sentences(summary))))["chosen"]
        for number, is_chosen in enumerate(chosen):
            words = document.sentence_words(number)
            if (is_chosen or number < _OPENING_SENTENCES) and MIN_SOURCE_WORDS <= len(words) <= MAX_SOURCE_WORDS:
                sentences.append(document.sentence_text(number))

    rows: dict[str, list] = {"words": [], "firsts": [], "lasts": [], "length": []}
    for parsed in spacy.load(parser, exclude=["ner"]).pipe(sentences, batch_size=64):
        matches = list(WORD.finditer(parsed.text))
        firsts = {match.start(): place for place, match in enumerate(matches)}
        lasts = {match.end(): place for place, match in enumerate(matches)}
        spans = [(firsts[start], lasts[end]) for start, end in safe_spans(parsed) if start in firsts and end in lasts]
        rows["words"].append(" ".join(split_words(parsed.text)))
        rows["firsts"].append([first for first, _ in spans])
        rows["lasts"].append([last for _, last in spans])
        rows["length"].append(len(matches))
    return rows
