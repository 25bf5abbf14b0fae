"""Scores summaries against references."""

from pathlib import Path

from .rouge import ROUGE_TYPES, mean_rouge, rouge_scores

ROUGE_METRIC = str(Path(__file__).with_name("rouge_metric.py"))  # for `evaluate.load`

__all__ = ["ROUGE_METRIC", "ROUGE_TYPES", "mean_rouge", "rouge_scores"]
