"""The model card that a run writes beside its checkpoint."""

from dataclasses import asdict
from importlib.metadata import version

from datasets import DatasetDict
from huggingface_hub import ModelCardData

from .. import __version__
from .arguments import TrainingArguments
from .objectives.base import Objective

_ABOUT_THE_MACHINE = ("output_dir", "resume_from_checkpoint", "preprocessing_num_workers", "use_cpu")


def model_card(objective: Objective, corpus: DatasetDict, arguments: TrainingArguments, best: dict[str, float]) -> str:
    metadata = ModelCardData(language="en", library_name="transformers", tags=["condense-select", "summarization"])
    config = objective.model.config
    settings = {name: value for name, value in asdict(arguments).items() if name not in _ABOUT_THE_MACHINE}
    scores = {name: f"{value:.4f}" for name, value in best.items() if name != "step"}
    return f"""---
{metadata.to_yaml()}
---

# A {type(objective.model).__name__} for condense-select

Trained with the objective `{type(objective).__name__}`. It needs the `condense_select` package, and has checkpoint
format {config.format_version}.

## Data

{corpus["train"].info.description or "Pairs of documents and summaries"}: {len(corpus["train"]):,} for training and \
{len(corpus["validation"]):,} for validation.

## Scores

The weights are those of step {best["step"]:.0f}, the best on validation by `{objective.metric}`. Since these rows chose
the checkpoint, new documents may score lower. ROUGE is stemmed F1 from 0 to 1, and `rouge` is the mean of the three.

{_table(scores)}

## Settings

{_table(settings | {"condense-select": __version__} | {name: version(name) for name in ("torch", "transformers")})}

## Limits

The method is made for English. Summaries follow the length and style of the training references, and repeat whatever
their source gets wrong.
"""


def _table(values: dict) -> str:
    return "\n".join(["| Name | Value |", "|---|---|", *(f"| {name} | {value} |" for name, value in values.items())])
