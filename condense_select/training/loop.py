"""The one training loop, on Accelerate: any objective, on one process or many."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import gather_object, set_seed
from datasets import Dataset, DatasetDict
from torch import nn
from tqdm.auto import tqdm

from ..layers import has_fast_bfloat16
from .arguments import TrainingArguments
from .card import model_card
from .objectives.base import Objective
from .state import PROGRESS_FILE, Progress, load_state, save_model, save_state

_WARMUP = 0.02  # of a linear schedule
_BATCHES_SORTED_TOGETHER = 50


def train(objective: Objective, corpus: DatasetDict, arguments: TrainingArguments) -> list[dict[str, float]]:
    """Train on `corpus["train"]`, and keep in `output_dir` the model that does best on `corpus["validation"]`.

    The starting model competes too, so the result is never worse on validation. Returns every validation's figures.
    """
    check_output_dir(arguments)
    folder = Path(arguments.output_dir)
    accelerator = _make_accelerator(arguments)
    objective.to(accelerator.device)
    with accelerator.main_process_first():  # the others then find the labels in the cache
        rows = objective.prepare(corpus["train"], arguments.preprocessing_num_workers)
        held_out = objective.prepare_validation(corpus["validation"], arguments.preprocessing_num_workers)
    if not len(rows) or not len(held_out):
        raise ValueError(f"{len(rows)} training rows and {len(held_out)} validation rows are usable: both are needed")

    set_seed(arguments.seed, device_specific=True)
    wrapped, *optimizers = accelerator.prepare(objective, *_make_optimizers(objective, arguments))
    progress = load_state(accelerator, folder)
    accumulation = arguments.gradient_accumulation_steps
    rows_per_step = arguments.per_device_train_batch_size * accelerator.num_processes * accumulation
    total = math.ceil(arguments.num_train_epochs * len(rows) / rows_per_step)
    batches = islice(_batches(rows, arguments, accelerator), progress.step * accumulation, None)
    bar = tqdm(total=total, initial=progress.step, disable=not accelerator.is_local_main_process, mininterval=1)

    def checkpoint() -> None:
        figures = _validate(objective, held_out, arguments, accelerator)
        progress.history.append({"step": progress.step, **figures})
        score = figures[objective.metric] * (1 if objective.greater_is_better else -1)
        if progress.best is None or score > progress.best:
            progress.best, progress.stalled = score, 0
            if accelerator.is_main_process:
                save_model(objective.model, model_card(objective, corpus, arguments, progress.history[-1]), folder)
        else:
            progress.stalled += 1
            progress.halvings += 1
        save_state(accelerator, progress, folder)
        if accelerator.is_main_process:
            bar.write(f"step {progress.step}: " + ", ".join(f"{name} {value:.4f}" for name, value in figures.items()))

    if not progress.history:
        checkpoint()
    patience = arguments.early_stopping_patience if arguments.lr_scheduler_type == "plateau" else math.inf
    while progress.step < total and progress.stalled < patience:
        wrapped.train()
        for numbers in islice(batches, accumulation):
            loss = wrapped(_take(rows, numbers))
            accelerator.backward(loss / accumulation)
        accelerator.clip_grad_norm_(objective.parameters(), arguments.max_grad_norm)
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = _learning_rate(arguments, progress, total)
            optimizer.step()
            optimizer.zero_grad()
        progress.step += 1
        bar.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        bar.update()
        if progress.step % arguments.eval_steps == 0 or progress.step == total:
            checkpoint()
    bar.close()
    accelerator.unwrap_model(wrapped, keep_fp32_wrapper=False).eval()
    return progress.history


def check_output_dir(arguments: TrainingArguments) -> None:
    folder = Path(arguments.output_dir)
    if not folder.exists() or not any(folder.iterdir()):
        return
    if not arguments.resume_from_checkpoint:
        raise FileExistsError(f"{folder} is not empty. Choose another output_dir, or set resume_from_checkpoint.")
    if not any(folder.glob(f"{PROGRESS_FILE}*")):
        raise FileExistsError(f"{folder} holds no run to resume, and training would overwrite its files")


def _make_accelerator(arguments: TrainingArguments) -> Accelerator:
    # Without cpu=True, processes that torchrun starts on a machine with no GPU would each train alone.
    cpu = arguments.use_cpu or not torch.accelerator.is_available()
    precision = arguments.mixed_precision
    if precision == "auto":
        fast = has_fast_bfloat16() if cpu else torch.cuda.is_available() and torch.cuda.is_bf16_supported(False)
        precision = "bf16" if fast else "no"
    unused = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
    return Accelerator(cpu=cpu, mixed_precision=precision, kwargs_handlers=[unused])


def _make_optimizers(objective: Objective, arguments: TrainingArguments) -> list[torch.optim.Optimizer]:
    matrices: list[nn.Parameter] = []
    others: list[nn.Parameter] = []
    for module in objective.modules():
        for parameter in module.parameters(recurse=False):
            if parameter.requires_grad:
                is_matrix = isinstance(module, nn.Linear | nn.LSTM) and parameter.ndim == 2 and min(parameter.shape) > 8
                (matrices if is_matrix else others).append(parameter)
    decay = arguments.weight_decay
    if arguments.optim == "muon":
        muon = torch.optim.Muon(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw")
        return [muon, torch.optim.AdamW(others, weight_decay=0, fused=True)]
    groups = [{"params": matrices, "weight_decay": decay}, {"params": others, "weight_decay": 0}]
    return [torch.optim.AdamW(groups, fused=True)]


def _learning_rate(arguments: TrainingArguments, progress: Progress, total: int) -> float:
    if arguments.lr_scheduler_type == "plateau":
        return arguments.learning_rate * 0.5**progress.halvings
    return arguments.learning_rate * min((progress.step + 1) / (_WARMUP * total), 1 - progress.step / total)


def _batches(rows: Dataset, arguments: TrainingArguments, accelerator: Accelerator) -> Iterator[np.ndarray]:
    """Yield this process's row numbers without end. They depend on the seed alone, so resuming only skips ahead."""
    size = arguments.per_device_train_batch_size * accelerator.num_processes
    lengths = rows.with_format("numpy")["length"][:] if "length" in rows.column_names else None
    for epoch in count():
        random = np.random.default_rng([arguments.seed, epoch])
        order = np.resize(random.permutation(len(rows)), math.ceil(len(rows) / size) * size)
        if lengths is not None:  # less padding
            order = order[np.lexsort((lengths[order], np.arange(len(order)) // (size * _BATCHES_SORTED_TOGETHER)))]
        for batch in random.permutation(order.reshape(-1, size)):
            yield batch[accelerator.process_index :: accelerator.num_processes]


def _take(rows: Dataset, numbers: np.ndarray) -> list[dict]:
    return rows.__getitems__(numbers.tolist())


@torch.no_grad()
def _validate(
    objective: Objective, rows: Dataset, arguments: TrainingArguments, accelerator: Accelerator
) -> dict[str, float]:
    objective.eval()
    own = np.arange(accelerator.process_index, len(rows), accelerator.num_processes)
    sums: dict[str, float] = Counter()  # type: ignore[assignment]
    for first in range(0, len(own), arguments.per_device_train_batch_size):
        batch = _take(rows, own[first : first + arguments.per_device_train_batch_size])
        for name, mean in objective.validate(batch).items():
            sums[name] += mean * len(batch)
    everyone = gather_object([dict(sums)])
    return {name: sum(part.get(name, 0) for part in everyone) / len(rows) for name in everyone[0]}
