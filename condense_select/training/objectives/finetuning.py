"""Dense supervision of a whole summarizer's encoder, judged by the summaries that it then writes."""

from datasets import Dataset

from ...modeling import CondenseSelectModel
from ..corpora import read_document
from .base import Row, summary_figures
from .salience import DenseSupervision


class DenseFineTuning(DenseSupervision):
    metric = "rouge"
    greater_is_better = True

    model: CondenseSelectModel

    def prepare_validation(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        return pairs

    def validate(self, rows: list[Row]) -> dict[str, float]:
        summaries = self.model([read_document(row) for row in rows])
        return summary_figures([summary.sentences for summary in summaries], rows)
