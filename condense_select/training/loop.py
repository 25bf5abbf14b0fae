"""The one training loop, on Accelerate: any objective, on one process or many."""

import math
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import count, islice
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import gather_object, set_seed
from datasets import Dataset, DatasetDict
from torch.utils.data import DataLoader
from tqdm.auto import tqdm

from ..precision import has_fast_bfloat16
from .arguments import TrainingArguments
from .card import model_card
from .objectives.base import Objective
from .optimizers import learning_rate, make_optimizers
from .reporting import Reporter
from .state import PROGRESS_FILE, load_state, save_model, save_state

_BATCHES_SORTED_TOGETHER = 50
_STEPS_PER_LOG = 10


def train(objective: Objective, corpus: DatasetDict, arguments: TrainingArguments) -> list[dict[str, float]]:
    """Train on `corpus["train"]`, and keep in `output_dir` the model that does best on `corpus["validation"]`.

    The starting model competes too, so the result is never worse on validation. Returns every validation's figures.
    """
    check_output_dir(arguments)
    folder = Path(arguments.output_dir)
    accelerator = _make_accelerator(arguments)
    reporter = Reporter(accelerator, arguments)
    objective.to(accelerator.device)
    objective.model.card = None  # it no longer describes these weights
    with accelerator.main_process_first():  # the others then find the labels in the cache
        rows = objective.prepare(corpus["train"], arguments.preprocessing_num_workers)
        held_out = objective.prepare_validation(corpus["validation"], arguments.preprocessing_num_workers)
    if not len(rows) or not len(held_out):
        raise ValueError(f"{len(rows)} training rows and {len(held_out)} validation rows are usable: both are needed")

    set_seed(arguments.seed, device_specific=True)
    wrapped, *optimizers = accelerator.prepare(objective, *make_optimizers(objective, arguments))
    progress = load_state(accelerator, folder)
    reporter.start()
    accumulation = arguments.gradient_accumulation_steps
    rows_per_step = arguments.per_device_train_batch_size * accelerator.num_processes * accumulation
    total = arguments.max_steps or math.ceil(arguments.num_train_epochs * len(rows) / rows_per_step)
    loader = DataLoader(
        rows,
        batch_sampler=islice(_batches(rows, arguments, accelerator), progress.step * accumulation, None),
        collate_fn=objective.collate,
        num_workers=arguments.dataloader_num_workers,
        generator=torch.Generator(),  # or starting it would draw from the generator that resuming has just restored
    )
    batches = iter(loader)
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
        reporter.log("eval", figures, progress.step)
        if accelerator.is_main_process:
            bar.write(f"step {progress.step}: " + ", ".join(f"{name} {value:.4f}" for name, value in figures.items()))

    if not progress.history:
        checkpoint()
    patience = arguments.early_stopping_patience if arguments.lr_scheduler_type == "plateau" else math.inf
    while progress.step < total and progress.stalled < patience:
        wrapped.train()
        objective.share_done = progress.step / total
        for number, batch in enumerate(islice(batches, accumulation), 1):
            with accelerator.no_sync(wrapped) if number < accumulation else nullcontext():
                loss = wrapped(batch)
                accelerator.backward(loss / accumulation)
        accelerator.clip_grad_norm_(objective.parameters(), arguments.max_grad_norm)
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = learning_rate(arguments, progress, total)
            optimizer.step()
            optimizer.zero_grad()
        progress.step += 1
        if progress.step % _STEPS_PER_LOG == 0:  # reading the loss waits for the GPU
            bar.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
            reporter.log("train", {"loss": loss.item()}, progress.step)
        bar.update()
        if progress.step % arguments.eval_steps == 0 or progress.step == total:
            checkpoint()
    bar.close()
    accelerator.unwrap_model(wrapped, keep_fp32_wrapper=False).eval()
    reporter.finish(type(objective.model))
    return progress.history


def check_output_dir(arguments: TrainingArguments) -> None:
    folder, resumes = Path(arguments.output_dir), arguments.resumes
    if not folder.exists() or not any(folder.iterdir()):
        return
    if not resumes:
        raise FileExistsError(f"{folder} is not empty. Choose another output_dir, or set resume_from_checkpoint.")
    if not any(folder.glob(f"{PROGRESS_FILE}*")):
        raise FileExistsError(f"{folder} holds no run to resume, and training would overwrite its files")


def _make_accelerator(arguments: TrainingArguments) -> Accelerator:
    # Without cpu=True, processes that torchrun starts on a machine with no GPU would each train alone.
    cpu = arguments.use_cpu or not torch.accelerator.is_available()
    precision = arguments.mixed_precision
    if precision == "auto" and os.environ.get("ACCELERATE_MIXED_PRECISION", "no") != "no":
        precision = os.environ["ACCELERATE_MIXED_PRECISION"]  # from `accelerate launch`
    elif precision == "auto":
        fast = has_fast_bfloat16() if cpu else torch.cuda.is_available() and torch.cuda.is_bf16_supported(False)
        precision = "bf16" if fast else "no"
    unused = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
    return Accelerator(
        cpu=cpu,
        mixed_precision=precision,
        kwargs_handlers=[unused],
        log_with=arguments.report_to or None,
        project_dir=arguments.output_dir,
    )


def _batches(rows: Dataset, arguments: TrainingArguments, accelerator: Accelerator) -> Iterator[list[int]]:
    """Yield this process's row numbers without end. They depend on the seed alone, so resuming only skips ahead."""
    size = arguments.per_device_train_batch_size * accelerator.num_processes
    lengths = rows.with_format("numpy")["length"][:] if "length" in rows.column_names else None
    for epoch in count():
        random = np.random.default_rng([arguments.seed, epoch])
        order = np.resize(random.permutation(len(rows)), math.ceil(len(rows) / size) * size)
        if lengths is not None:  # less padding
            order = order[np.lexsort((lengths[order], np.arange(len(order)) // (size * _BATCHES_SORTED_TOGETHER)))]
        for batch in random.permutation(order.reshape(-1, size)):
            yield batch[accelerator.process_index :: accelerator.num_processes].tolist()


@torch.no_grad()
def _validate(
    objective: Objective, rows: Dataset, arguments: TrainingArguments, accelerator: Accelerator
) -> dict[str, float]:
    objective.eval()
    own = np.arange(accelerator.process_index, len(rows), accelerator.num_processes)
    sums: dict[str, float] = Counter()  # type: ignore[assignment]
    for first in range(0, len(own), arguments.per_device_train_batch_size):
        batch = rows.__getitems__(own[first : first + arguments.per_device_train_batch_size].tolist())
        for name, mean in objective.validate(batch).items():
            sums[name] += mean * len(batch)
    everyone = gather_object([dict(sums)])
    return {name: sum(part.get(name, 0) for part in everyone) / len(rows) for name in everyone[0]}
