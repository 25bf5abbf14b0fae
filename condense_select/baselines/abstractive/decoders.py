"""Decoders. One step maps the last word and context, each `(hypotheses, size)`, to an output, a query and a state."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

Decoded = tuple[Tensor, Tensor, Sequence[Tensor]]


class FeedForward(nn.Module):
    """The language model of ABS, which sees the last few words and nothing else."""

    states = 1
    window = 5

    def __init__(self, size: int) -> None:
        super().__init__()
        self.hidden, self.query = nn.Linear(self.window * size, size), nn.Linear(self.window * size, size, bias=False)

    def start(self, whole: Tensor) -> list[Tensor]:
        return [whole.new_zeros(len(whole), self.hidden.in_features)]

    def forward(self, word: Tensor, context: Tensor, state: Sequence[Tensor]) -> Decoded:
        words = torch.cat([state[0][:, word.shape[1] :], word], 1)
        return self.hidden(words).tanh(), self.query(words) / 8, [words]


class Elman(nn.Module):
    """h = σ(W₁ y + W₂ h + W₃ d)."""

    states = 1

    def __init__(self, size: int) -> None:
        super().__init__()
        self.first, self.recurrence = nn.Linear(size, size), nn.Linear(3 * size, size)

    def start(self, whole: Tensor) -> list[Tensor]:
        return [self.first(whole).sigmoid()]

    def forward(self, word: Tensor, context: Tensor, state: Sequence[Tensor]) -> Decoded:
        hidden = self.recurrence(torch.cat([word, state[0], context], 1)).sigmoid()
        centred = 2 * hidden - 1  # a constant part would swamp the layers that read it
        return centred, centred, [hidden]


class GRU(nn.Module):
    states = 1

    def __init__(self, size: int) -> None:
        super().__init__()
        self.first, self.cell = nn.Linear(size, size), nn.GRUCell(2 * size, size)

    def start(self, whole: Tensor) -> list[Tensor]:
        return [self.first(whole).tanh()]

    def forward(self, word: Tensor, context: Tensor, state: Sequence[Tensor]) -> Decoded:
        inputs = torch.cat([word, context], 1)
        hidden = self.cell(inputs, state[0].to(inputs.dtype))
        return hidden, hidden, [hidden]


class LSTM(nn.Module):
    states = 2

    def __init__(self, size: int) -> None:
        super().__init__()
        self.first, self.cell = nn.Linear(size, 2 * size), nn.LSTMCell(2 * size, size)

    def start(self, whole: Tensor) -> list[Tensor]:
        return list(self.first(whole).tanh().chunk(2, 1))

    def forward(self, word: Tensor, context: Tensor, state: Sequence[Tensor]) -> Decoded:
        hidden, cell = self.cell(torch.cat([word, context], 1), tuple(state))
        return hidden, hidden, [hidden, cell]


DECODERS: dict[str, type[FeedForward | Elman | GRU | LSTM]] = {
    "feed-forward": FeedForward,
    "elman": Elman,
    "gru": GRU,
    "lstm": LSTM,
}
