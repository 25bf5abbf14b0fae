"""Scores summaries against references, and compares systems."""

from pathlib import Path

from .pyramid import EntailmentJudge, pyramid_score
from .rouge import ROUGE_TYPES, mean_rouge, rouge_measures, rouge_scores

# For `evaluate.load`.
ROUGE_METRIC = str(Path(__file__).with_name("rouge_metric.py"))
PYRAMID_METRIC = str(Path(__file__).with_name("pyramid_metric.py"))

__all__ = [
    "PYRAMID_METRIC",
    "ROUGE_METRIC",
    "ROUGE_TYPES",
    "EntailmentJudge",
    "mean_rouge",
    "pyramid_score",
    "rouge_measures",
    "rouge_scores",
]
