"""Which optimizer trains which weights, and at what rate."""

import torch
from torch import Tensor, nn

from ..precision import has_fast_bfloat16
from .arguments import TrainingArguments
from .state import Progress

_WARMUP = 0.02  # of a linear schedule
_ADAMW_RMS = 0.2  # the size of a typical update, which Muon matches


class Float32Muon(torch.optim.Muon):
    """PyTorch's always computes in bfloat16. Where a CPU has to emulate that, it takes most of each training step."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            rate, momentum = group["lr"], group["momentum"]
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                average = self.state[weight].setdefault("momentum_buffer", torch.zeros_like(weight))
                direction = weight.grad.lerp(average.lerp_(weight.grad, 1 - momentum), momentum)
                size = _ADAMW_RMS * max(weight.shape) ** 0.5
                weight.mul_(1 - rate * group["weight_decay"]).sub_(_orthogonal(direction, group), alpha=rate * size)


def _orthogonal(matrix: Tensor, group: dict) -> Tensor:
    """Push every singular value towards 1, by Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T, group).T
    linear, cubic, quintic = group["ns_coefficients"]
    matrix = matrix / matrix.norm().clamp(min=group["eps"])
    for _ in range(group["ns_steps"]):
        square = matrix @ matrix.T
        matrix = linear * matrix + (cubic * square + quintic * square @ square) @ matrix
    return matrix


def make_optimizers(objective: nn.Module, arguments: TrainingArguments) -> list[torch.optim.Optimizer]:
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for module in objective.modules():
        is_dense = isinstance(module, nn.Linear | nn.RNNBase | nn.RNNCellBase)
        for parameter in module.parameters(recurse=False):
            if parameter.requires_grad:
                (matrices if is_dense and parameter.ndim == 2 and min(parameter.shape) > 8 else others).append(
                    parameter
                )

    decay = arguments.weight_decay
    if arguments.optim == "muon" and matrices:
        kind = Float32Muon if matrices[0].device.type == "cpu" and not has_fast_bfloat16() else torch.optim.Muon
        muon = kind(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw")
        return [muon, torch.optim.AdamW(others, weight_decay=0, fused=True)]
    groups = [{"params": matrices, "weight_decay": decay}, {"params": others, "weight_decay": 0}]
    return [torch.optim.AdamW(groups, fused=True)]


def learning_rate(arguments: TrainingArguments, progress: Progress, total: int) -> float:
    if arguments.lr_scheduler_type == "plateau":
        return arguments.learning_rate * 0.5**progress.halvings
    return arguments.learning_rate * min((progress.step + 1) / (_WARMUP * total), 1 - progress.step / total)
