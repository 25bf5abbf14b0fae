"""A building block that both kinds of baseline use."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class BiGRU(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.gru = nn.GRU(input_size, hidden_size, batch_first=True, bidirectional=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Map `(rows, steps, input)` to `(rows, steps, 2 * hidden)`, with zeros on the padding."""
        packed = pack_padded_sequence(
            inputs.to(next(self.parameters()).dtype), lengths.cpu(), True, enforce_sorted=False
        )
        # Every step has another number of rows, and in bfloat16 each would need a kernel of its own.
        with torch.autocast(inputs.device.type, enabled=False):
            return pad_packed_sequence(self.gru(packed)[0], True, total_length=inputs.shape[1])[0]
