"""The model card that a run writes beside its checkpoint."""

from importlib.metadata import version

from datasets import DatasetDict

from .. import __version__
from ..hub import plain_card
from .arguments import TrainingArguments
from .objectives.base import Objective


def model_card(objective: Objective, corpus: DatasetDict, arguments: TrainingArguments, best: dict[str, float]) -> str:
    settings = arguments.shareable()
    scores = {name: f"{value:.4f}" for name, value in best.items() if name != "step"}
    return f"""{plain_card(objective.model)}
Trained with the objective `{type(objective).__name__}`.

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
