"""Labels rows in parallel, into the disk cache of `datasets`, so that memory does not grow with the corpus."""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from datasets.fingerprint import Hasher
from torch import nn

Labeller = Callable[..., dict[str, list]]


def map_rows(
    rows: Dataset,
    label: Labeller,
    description: str,
    num_proc: int | None = None,
    columns: Sequence[str] = ("text", "split", "summary"),
    depends_on: Any = None,
    batch_size: int = 200,
) -> Dataset:
    """Replace batches of rows by those that `label` makes of their columns.

    Args:
        description: Shown beside the progress bar, and part of the cache's key.
        depends_on: All else that the result depends on, besides this package's code.
    """
    return rows.map(
        partial(_label, label, os.getpid()),
        batched=True,
        batch_size=batch_size,
        writer_batch_size=batch_size,
        input_columns=list(columns),
        remove_columns=rows.column_names,
        num_proc=num_proc if num_proc and num_proc > 1 and len(rows) > batch_size else None,
        new_fingerprint=Hasher.hash((rows._fingerprint, description, list(columns), depends_on, code_version())),
        desc=description,
    )


def weights_of(*modules: nn.Module) -> list[str]:
    return [Hasher.hash(own.float().cpu().numpy()) for module in modules for own in module.state_dict().values()]


@cache
def code_version() -> str:
    """`datasets` knows our functions only by name, so without this, changed code would train on stale labels."""
    return Hasher.hash([file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py"))])


def _label(label: Labeller, parent: int, *columns: list) -> dict[str, list]:
    if os.getpid() != parent:  # the workers have the cores already
        torch.set_num_threads(1)
    return label(*columns)
