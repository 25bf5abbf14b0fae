"""What the training loop needs from an objective."""

from typing import Any, ClassVar

from datasets import Dataset
from torch import Tensor, nn

from ...pretrained import CondenseSelectPreTrainedModel

Row = dict[str, Any]


class Objective(nn.Module):
    """Wraps a model with its loss. Anything else that it holds, such as a critic, is trained but not shipped."""

    metric: ClassVar[str] = "loss"  # the validation figure that picks the best checkpoint
    greater_is_better: ClassVar[bool] = False

    model: CondenseSelectPreTrainedModel

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        """Turn rows of `corpora.prepare_pairs` into labelled rows. Batches group rows of like `length`, if given."""
        raise NotImplementedError

    def forward(self, rows: list[Row]) -> Tensor:
        """Return the batch's mean loss. All gradients must flow through here, or processes drift apart."""
        raise NotImplementedError

    def validate(self, rows: list[Row]) -> dict[str, float]:
        """Return figures that are means over the rows."""
        return {"loss": float(self(rows))}
