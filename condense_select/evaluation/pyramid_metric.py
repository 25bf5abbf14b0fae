"""Pyramid scores as an `evaluate` metric that loads offline."""

from statistics import fmean
from typing import Any

import datasets
import evaluate

# `evaluate.load` runs a copy of this file, so the import is absolute.
from condense_select.evaluation.pyramid import DEFAULT_JUDGE, EntailmentJudge, pyramid_score


class Pyramid(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description="Pyramid scores. Each prediction's references are its content units.",
            citation="Nenkova and Passonneau (2004). Evaluating Content Selection in Summarization.",
            features=datasets.Features({"predictions": text, "references": datasets.List(text)}),
        )

    def _compute(
        self,
        predictions: list[str],
        references: list[list[str]],
        labels: list[list[float]] | None = None,
        weights: list[list[float]] | None = None,
        judge: str = DEFAULT_JUDGE,
        device: str = "cpu",
        **options: Any,
    ) -> dict[str, Any]:
        if labels is None:
            labels = EntailmentJudge(judge, device)(predictions, references)
        if list(map(len, labels)) != list(map(len, references)):
            raise ValueError("Each prediction needs one label for each of its content units")
        pairs = zip(labels, [None] * len(labels) if weights is None else weights, strict=True)
        scores = [pyramid_score(*pair, **options) for pair in pairs]
        return {"pyramid": fmean(scores), "scores": scores}
