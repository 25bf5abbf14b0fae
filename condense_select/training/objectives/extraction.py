"""Maximum likelihood for the pointer network (section 3.2). The stop action joins later, with reinforcement."""

from datasets import Dataset
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...layers import as_tensor, length_mask, pad
from ...text.words import stems
from ..labels import extraction_labels, reference_sentences
from .base import Row
from .selection import PointerObjective, before_each


class ExtractionLikelihood(PointerObjective):
    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        self.model.config.extractor_learned_stop = False
        return super().prepare(pairs, num_proc)

    def forward(self, rows: list[Row]) -> Tensor:
        batch = self.encode(rows)
        labels = [
            extraction_labels(
                [stems(candidate.words) for candidate in candidates],
                [candidate.sentence for candidate in candidates],
                [stems(words) for words in reference_sentences(row["summary"])],
            )
            for row, candidates in zip(rows, batch.candidates, strict=True)
        ]
        mask = length_mask(as_tensor([len(own) for own in labels], batch.siblings))
        actions = as_tensor([label + 1 for own in labels for label in own], mask)
        logits = self.logits(batch, before_each(pad(actions, mask)[:, None]))
        return cross_entropy(logits[:, 0][mask], actions)
