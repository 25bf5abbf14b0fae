"""Which optimizer trains which weights, and at what rate."""

import torch
from torch import nn

from .arguments import TrainingArguments
from .state import Progress

_WARMUP = 0.02  # of a linear schedule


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
        muon = torch.optim.Muon(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw")
        return [muon, torch.optim.AdamW(others, weight_decay=0, fused=True)]
    groups = [{"params": matrices, "weight_decay": decay}, {"params": others, "weight_decay": 0}]
    return [torch.optim.AdamW(groups, fused=True)]


def learning_rate(arguments: TrainingArguments, progress: Progress, total: int) -> float:
    if arguments.lr_scheduler_type == "plateau":
        return arguments.learning_rate * 0.5**progress.halvings
    return arguments.learning_rate * min((progress.step + 1) / (_WARMUP * total), 1 - progress.step / total)
