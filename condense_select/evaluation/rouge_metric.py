"""ROUGE as an `evaluate` metric that loads offline."""

from typing import Any

import datasets
import evaluate

# `evaluate.load` runs a copy of this file, so the import is absolute.
from condense_select.evaluation.rouge import mean_rouge


class Rouge(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="Mean ROUGE, by default F1 of ROUGE-1, -2 and -Lsum. Texts hold one sentence a line.",
            citation="Lin (2004). ROUGE: A Package for Automatic Evaluation of Summaries.",
            features=datasets.Features({"predictions": text, "references": datasets.List(text)}),
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> None:
        """Take one reference or a list for each prediction. `evaluate` would go by the first row's type for all."""
        lists = [[own] if isinstance(own, str) else own for own in references]
        super().add_batch(predictions=predictions, references=lists, **kwargs)

    def add(self, *, prediction: Any = None, reference: Any = None, **kwargs: Any) -> None:
        """Take one prediction, with one reference or a list."""
        self.add_batch(
            predictions=[kwargs.get("predictions", prediction)], references=[kwargs.get("references", reference)]
        )

    def _compute(self, predictions: list[str], references: list[list[str]], **options: Any) -> dict[str, float]:
        return mean_rouge(predictions, references, **options)
