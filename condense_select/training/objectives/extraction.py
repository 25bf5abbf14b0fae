"""Maximum likelihood for the pointer network (section 3.2).

The paper adds the stop action only for reinforcement. On a small corpus that collapses to two whole sentences before
the policy learns when to stop, so here each sequence of labels ends in it.
"""

from torch import Tensor
from torch.nn.functional import cross_entropy

from ...extractor.pointer import STOP
from ...layers import as_tensor, length_mask, pad
from ...text.words import stems
from ..labels import extraction_labels, reference_sentences
from .base import Row
from .selection import PointerObjective, before_each


class ExtractionLikelihood(PointerObjective):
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
        mask = length_mask(as_tensor([len(own) + 1 for own in labels], batch.siblings))
        actions = as_tensor([action for own in labels for action in (*(label + 1 for label in own), STOP)], mask)
        logits = self.logits(batch, before_each(pad(actions, mask)[:, None]))
        return cross_entropy(logits[:, 0][mask], actions)
