"""The gated convolution, where most of the salience encoder's arithmetic is, and its 8-bit form."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .layers import round_up_rows
from .precision import INT8_ZERO, Int8Product, computes_in_int8, to_bytes

_STEPS_PER_DEVIATION = 127 / 6  # a few values in a million lie further out, and are clipped


class GatedConvolution(nn.Module):
    """A residual block that shows each word its neighbours `dilation` places away."""

    def __init__(self, size: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(size)
        self.linear = nn.Linear(3 * size, 2 * size)
        self._int8: tuple[list[float], _Int8Gates] | None = None

    def forward(self, states: Tensor, texts: Tensor | None = None) -> Tensor:
        """Map `(words, size)` to the same. Words with different numbers in `texts` do not see each other."""
        if texts is None and computes_in_int8():
            gates = self._int8_gates()(states)
        else:
            gates = self.linear(_windows(self.norm(states).to(states.dtype), self.dilation, texts))
        return states + functional.glu(gates)[: len(states)]

    def _int8_gates(self) -> "_Int8Gates":
        checksums = [weight.sum().item() for weight in self.parameters()]  # training may have changed them
        if self._int8 is None or self._int8[0] != checksums:
            self._int8 = checksums, _Int8Gates(self)
        return self._int8[1]


def _windows(states: Tensor, reach: int, texts: Tensor | None = None, nothing: int = 0) -> Tensor:
    """Put each word between its two neighbours, and round up the number of rows."""
    rows = round_up_rows(len(states))
    margins = (reach, reach + rows - len(states))
    padded = functional.pad(states, (0, 0, *margins), value=nothing)
    before, own, after = (padded[shift : shift + rows] for shift in (0, reach, 2 * reach))
    if texts is not None:
        texts = functional.pad(texts, margins)[:, None]
        before = before * (texts[:rows] == texts[reach:-reach])
        after = after * (texts[2 * reach :] == texts[reach:-reach])
    return torch.cat([before, own, after], 1)


class _Int8Gates:
    """Normalized states have a known spread, so one fixed scale suits every document.

    The norm's own weight and bias would spoil that, and are folded into the product.
    """

    def __init__(self, layer: GatedConvolution) -> None:
        norm, linear, self.reach = layer.norm, layer.linear, layer.dilation
        self.from_biases = (linear.weight.unflatten(1, (3, -1)) @ norm.bias).T  # of the word before, itself and after
        weight = linear.weight * norm.weight.repeat(3) / _STEPS_PER_DEVIATION
        self.product = Int8Product(weight, linear.bias + self.from_biases.sum(0))
        self.scale, self.shift = (torch.full_like(norm.bias, own) for own in (_STEPS_PER_DEVIATION, INT8_ZERO + 0.5))

    def __call__(self, states: Tensor) -> Tensor:
        steps = to_bytes(functional.layer_norm(states, self.scale.shape, self.scale, self.shift))
        gates = self.product(_windows(steps, self.reach, nothing=INT8_ZERO))
        # A neighbour beyond either end has no bias.
        gates[: self.reach] -= self.from_biases[0]
        gates[max(len(states) - self.reach, 0) :] -= self.from_biases[2]
        return gates
