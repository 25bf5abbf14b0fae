"""Which optimizer trains which weights, and at what rate."""

import torch
from torch import nn

from ..embeddings import ContextualEmbeddings
from .arguments import TrainingArguments
from .state import Progress

_WARMUP = 0.02  # of a linear schedule


def make_optimizers(objective: nn.Module, arguments: TrainingArguments) -> dict[torch.optim.Optimizer, float]:
    """Return each optimizer with its peak learning rate."""
    transformers = [module for module in objective.modules() if isinstance(module, ContextualEmbeddings)]
    pretrained = dict.fromkeys(own for module in transformers for own in module.parameters() if own.requires_grad)
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for module in objective.modules():
        is_dense = isinstance(module, nn.Linear | nn.RNNBase | nn.RNNCellBase)
        for parameter in module.parameters(recurse=False):
            if parameter.requires_grad and parameter not in pretrained:
                (matrices if is_dense and parameter.ndim == 2 and min(parameter.shape) > 8 else others).append(
                    parameter
                )

    decay = arguments.weight_decay
    optimizers: list[torch.optim.Optimizer]
    if arguments.optim == "muon" and matrices:
        muon = torch.optim.Muon(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw")
        optimizers = [muon, torch.optim.AdamW(others, weight_decay=0, fused=True)]
    else:
        groups = [{"params": matrices, "weight_decay": decay}, {"params": others, "weight_decay": 0}]
        optimizers = [torch.optim.AdamW(groups, fused=True)]
    peaks = dict.fromkeys(optimizers, arguments.learning_rate)
    if pretrained:
        peaks[torch.optim.AdamW(list(pretrained), weight_decay=0, fused=True)] = arguments.encoder_learning_rate
    return peaks


def share_of_peak(arguments: TrainingArguments, progress: Progress, total: int) -> float:
    if arguments.lr_scheduler_type == "plateau":
        return 0.5**progress.halvings
    return min((progress.step + 1) / (_WARMUP * total), 1 - progress.step / total)
