"""Shorter number formats for a CPU: bfloat16 where it has instructions for that, and 8-bit integers on other x86."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, cached_property
from threading import get_ident

import torch
from torch import Tensor

INT8_ZERO = 128  # inputs are unsigned, so this stands for zero

# AVX2 adds pairs of products in 16 bits, which would overflow with weights of more than 7.
_WEIGHT_STEPS = 63

# `Dataset.map` may pickle this module for its workers, which a context variable would prevent.
_threads_in_int8: list[int] = []


@cache
def has_fast_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 natively. Emulating it is slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16")) and (
        torch.backends.cpu.get_cpu_capability() == "AVX512"
    )


@cache
def has_fast_int8() -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def fast_precision(weight: Tensor) -> AbstractContextManager:
    """Run a float32 model's matrix products in the format that this CPU is fastest in."""
    if weight.device.type != "cpu" or weight.dtype != torch.float32:
        return nullcontext()
    if has_fast_bfloat16():
        return torch.autocast("cpu", torch.bfloat16)
    return allow_int8() if has_fast_int8() else nullcontext()


@contextmanager
def allow_int8() -> Iterator[None]:
    """Like autocast, for the layers that have an 8-bit form."""
    _threads_in_int8.append(get_ident())
    try:
        yield
    finally:
        _threads_in_int8.remove(get_ident())


def computes_in_int8() -> bool:
    return get_ident() in _threads_in_int8 and not torch.is_grad_enabled()


def compute_dtype(weight: Tensor) -> torch.dtype:
    """Return the dtype that a linear layer's output has here, under autocast or not."""
    device = weight.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype


def to_bytes(shifted: Tensor) -> Tensor:
    """Round values that have had `INT8_ZERO + 0.5` added to them. The tensor is overwritten."""
    return shifted.clamp_(0, 255).to(torch.int16).to(torch.uint8)  # two steps are faster than one


class Int8Product:
    """A linear layer for inputs from `to_bytes`. It calls the oneDNN operator that `torch.compile` uses."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / _WEIGHT_STEPS
        self.weight = (weight / self.scales[:, None]).round().to(torch.int8)
        self.zeros, self.bias = torch.zeros(len(weight), dtype=torch.int64), bias

    @cached_property
    def packed(self) -> Tensor:
        return torch.ops.onednn.qlinear_prepack(self.weight, None)

    def __getstate__(self) -> dict:
        """Packed weights can be neither copied nor pickled, so a copy packs its own."""
        return {name: value for name, value in vars(self).items() if name != "packed"}

    def __call__(self, inputs: Tensor) -> Tensor:
        weights = (self.packed, self.scales, self.zeros, self.bias)
        plain_output: tuple = (1.0, 0, torch.float32, "none", [], "")  # its scale, zero and dtype, and no activation
        return torch.ops.onednn.qlinear_pointwise.default(inputs, 1.0, INT8_ZERO, *weights, *plain_output)
