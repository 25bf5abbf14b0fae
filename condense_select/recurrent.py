"""The bidirectional LSTM that several networks use."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .layers import as_tensor, length_mask, pad

_SHUT = -60.0  # for a gate. Much less would give subnormal numbers, which are slow


class BiLSTM(nn.Module):
    """A bidirectional LSTM that ignores padding.

    PyTorch's packed sequences do that too, but on a CPU they miss the fused kernel and run several times slower.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.backwards = nn.LSTM(input_size, hidden_size, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Map `(rows, steps, input)` to `(rows, steps, 2 * hidden)`. Rows without padding need no `lengths`."""
        if lengths is None:
            return torch.cat([self.forwards(inputs)[0], self.backwards(inputs.flip(1))[0].flip(1)], -1)
        rows, steps, _ = inputs.shape
        mirrored = (lengths[:, None] - 1 - torch.arange(steps, device=inputs.device)) % steps
        mirrored = (mirrored + steps * torch.arange(rows, device=inputs.device)[:, None]).flatten()

        def mirror(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirrored).unflatten(0, (rows, steps))

        return torch.cat([self.forwards(inputs)[0], mirror(self.backwards(mirror(inputs))[0])], -1)

    def read_each(self, items: Tensor, lengths: Sequence[int]) -> Tensor:
        """Map `(items, input)` to `(items, 2 * hidden)`, for sequences that lie end to end.

        A CPU pays for padding, so there they share rows. An extra input marks the gaps between them, and shuts the
        input and forget gates, which clears the state.
        """
        if items.device.type != "cpu":
            mask = length_mask(as_tensor(lengths, items))
            return self(pad(items, mask), mask.sum(1))[mask]
        slots, rows, steps = _share_rows(lengths)
        size = self.forwards.hidden_size
        grid = items.new_zeros(rows * steps, items.shape[1] + 1)
        grid[:, -1] = 1
        grid = grid.index_copy(0, slots, nn.functional.pad(items, (0, 1)))
        shut = self.forwards.all_weights[0][0].new_zeros(4 * size, 1)
        shut[: 2 * size] = _SHUT
        weights = []
        for from_inputs, *others in (*self.forwards.all_weights, *self.backwards.all_weights):
            weights += [torch.cat([from_inputs, shut], 1), *others]
        start = [items.new_zeros(2, rows, size)] * 2
        states, _, _ = torch.lstm(
            grid.view(rows, steps, -1),
            start,
            weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=self.training,
            bidirectional=True,
            batch_first=True,
        )
        return states.flatten(0, 1).index_select(0, slots)


def _share_rows(lengths: Sequence[int]) -> tuple[Tensor, int, int]:
    """Deal sequences, longest first, to half as many rows. Return each item's place in the grid, and its shape."""
    filled, places = [0] * -(-len(lengths) // 2), {}
    for number in sorted(range(len(lengths)), key=lambda number: -lengths[number]):
        row = filled.index(min(filled))
        places[number] = row, filled[row]
        filled[row] += lengths[number] + 1
    steps = max(filled) + -max(filled) % 8  # oneDNN compiles a kernel for each new shape
    firsts = np.array([row * steps + step for _, (row, step) in sorted(places.items())])
    slots = np.arange(sum(lengths)) + np.repeat(firsts - np.cumsum(lengths) + lengths, lengths)
    return torch.from_numpy(slots), len(filled), steps
