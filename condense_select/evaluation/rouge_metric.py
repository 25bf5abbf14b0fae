"""ROUGE as an `evaluate` metric that loads offline."""

import datasets
import evaluate

# `evaluate.load` runs a copy of this file, so the import is absolute.
from condense_select.evaluation.rouge import mean_rouge


class Rouge(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="Mean ROUGE-1, ROUGE-2 and ROUGE-Lsum F1. Texts hold one sentence a line.",
            citation="Lin (2004). ROUGE: A Package for Automatic Evaluation of Summaries.",
            features=datasets.Features({"predictions": text, "references": text}),
        )

    def _compute(self, predictions: list[str], references: list[str], use_stemmer: bool = True) -> dict[str, float]:
        return mean_rouge(predictions, references, use_stemmer)
