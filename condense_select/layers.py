"""Small building blocks that several networks use.

Masks are `True` where there is something real, and `False` on padding.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .precision import compute_dtype

# Stands in for minus infinity, which turns a fully masked row into NaN. It fits in float16.
MASKED = -1e4


def as_tensor(values: np.ndarray | Sequence, beside: Tensor) -> Tensor:
    return torch.as_tensor(values, device=beside.device)


def length_mask(lengths: Tensor, multiple: int = 1) -> Tensor:
    """Return `(rows, longest)`, with `longest` rounded up to a multiple."""
    longest = int(lengths.max())
    return torch.arange(longest + -longest % multiple, device=lengths.device) < lengths[:, None]


def pad(flat: Tensor, mask: Tensor) -> Tensor:
    """Spread `(items, ...)` over the true places of `mask`, with zeros elsewhere."""
    return flat.new_zeros(*mask.shape, *flat.shape[1:]).index_put((mask,), flat)


def group_sum(values: Tensor, groups: Tensor) -> Tensor:
    """Add up the rows of `values` that have the same number in `groups`."""
    return values.new_zeros(int(groups.max()) + 1, *values.shape[1:]).index_add_(0, groups, values)


def numbered(sizes: np.ndarray | Sequence[int]) -> np.ndarray:
    """Return the group of each item, given the sizes of groups that lie end to end."""
    return np.repeat(np.arange(len(sizes)), sizes)


def group_mean(values: Tensor, groups: Tensor) -> Tensor:
    return group_sum(values, groups) / torch.bincount(groups).clamp(min=1).to(values.dtype)[:, None]


def in_even_rows(layer: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    """Apply a layer to `(rows, size)`, with the number of rows rounded up to one of a few.

    In bfloat16, oneDNN compiles a kernel for each new shape, which takes longer than running it.
    """
    if compute_dtype(inputs) != torch.bfloat16:
        return layer(inputs)
    rows = len(inputs)
    return layer(nn.functional.pad(inputs, (0, 0, 0, round_up_rows(rows) - rows)))[:rows]


def round_up_rows(rows: int) -> int:
    step = max(64, 1 << max(rows.bit_length() - 4, 0))
    return rows + -rows % step


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
