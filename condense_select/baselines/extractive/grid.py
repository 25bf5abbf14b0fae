"""Lets a recurrent network over sentences score condensed versions too.

The network runs over the whole sentences, as it was published. Each version takes one step from the state that its
original met, and leaves no trace in later steps.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn

from ...layers import as_tensor
from ...text.candidate import Candidate


def grid_mask(documents: Sequence[Sequence[Candidate]], beside: Tensor) -> Tensor:
    """Return `(documents, sentences, versions)`, true at each candidate in order. Version 0 is the original."""
    counts = [[len(list(own)) for _, own in groupby(candidates, lambda c: c.sentence)] for candidates in documents]
    padded = np.zeros((len(counts), max(map(len, counts))), np.int64)
    for row, own in zip(padded, counts, strict=True):
        row[: len(own)] = own
    return as_tensor(np.arange(padded.max()) < padded[..., None], beside)


def over_sentences(cell: nn.GRUCell | nn.LSTMCell, inputs: Tensor, mask: Tensor, backwards: bool = False) -> Tensor:
    """Map `(documents, sentences, versions, input)` to the cell's outputs, in the same shape."""
    documents, _, versions = mask.shape
    state = [inputs.new_zeros(documents, cell.hidden_size)] * (2 if isinstance(cell, nn.LSTMCell) else 1)
    steps, outputs = list(zip(inputs.unbind(1), mask[:, :, :1].unbind(1), strict=True)), []
    for own, is_real in reversed(steps) if backwards else steps:
        before = [part.repeat_interleave(versions, 0) for part in state]
        after = cell(own.flatten(0, 1), before) if len(state) == 2 else [cell(own.flatten(0, 1), before[0])]
        outputs.append(after[0].unflatten(0, (documents, versions)))
        state = [torch.where(is_real, new[::versions], old) for new, old in zip(after, state, strict=True)]
    return torch.stack(outputs[::-1] if backwards else outputs, 1)
