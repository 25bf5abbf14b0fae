"""What the training loop needs from an objective."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from datasets import Dataset
from torch import Tensor, nn

from ...evaluation.rouge import mean_rouge
from ...pretrained import CondenseSelectPreTrainedModel
from ...summary import SummarySentence
from ...text.candidate import Candidate

Row = dict[str, Any]


class Objective(nn.Module):
    """Wraps a model with its loss. Anything else that it holds, such as a critic, is trained but not shipped."""

    metric = "loss"  # the validation figure that picks the best checkpoint
    greater_is_better = False

    model: CondenseSelectPreTrainedModel
    share_done = 0.0  # of the run, which the loop keeps up to date

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        """Turn rows of `corpora.prepare_pairs` into labelled rows. Batches group rows of like `length`, if given."""
        raise NotImplementedError

    def prepare_validation(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        return self.prepare(pairs, num_proc)

    @staticmethod
    def collate(rows: list[Row]) -> Any:
        """Make the batch that `forward` takes. It may run in a worker process, far from the model."""
        return rows

    def forward(self, rows: Any) -> Tensor:
        """Return the batch's mean loss. All gradients must flow through here, or processes drift apart."""
        raise NotImplementedError

    def validate(self, rows: list[Row]) -> dict[str, float]:
        """Return figures that are means over the rows."""
        return {"loss": float(self(self.collate(rows)))}


def summary_figures(summaries: Sequence[Sequence[Candidate | SummarySentence]], rows: list[Row]) -> dict[str, float]:
    """Return ROUGE, its mean over the three measures, and the sentences and condensed sentences of a summary."""
    texts = ["\n".join(sentence.text for sentence in summary) for summary in summaries]
    scores = mean_rouge(texts, [row["summary"] for row in rows])
    return {
        "rouge": fmean(scores.values()),
        **scores,
        "sentences": fmean(map(len, summaries)),
        "condensed": fmean(sum(sentence.level != "original" for sentence in summary) for summary in summaries),
    }
