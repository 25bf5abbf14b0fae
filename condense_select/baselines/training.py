"""Trains any system of the survey, with the one loop."""

from collections import Counter
from itertools import chain
from typing import Any

import torch
from datasets import Dataset, DatasetDict

from .. import resolve_checkpoint
from ..abstractors import load_abstractor
from ..configuration import check_choice
from ..embeddings import StaticEmbeddings
from ..modeling import CondenseSelectModel
from ..text.words import split_words
from ..training import DEFAULT_ENCODER, TrainingArguments, new_stage, train
from ..training.loop import check_output_dir
from .abstractive.objective import SequenceTraining
from .extractive.labellers import Labeller
from .extractive.objectives import LabelledSelection, Reconstruction
from .systems import SYSTEMS

_FREQUENT_WORDS = 2000
_ROWS_TO_COUNT = 20_000
_VALIDATIONS = 5


def train_system(
    name: str,
    corpus: DatasetDict,
    output_dir: str,
    abstractor: str | None = None,
    encoder: str = DEFAULT_ENCODER,
    config: dict[str, Any] | None = None,
    **settings: Any,
) -> list[dict[str, float]]:
    """Save a whole summarizer in `output_dir`, and return each validation's figures.

    Args:
        abstractor: For an extractive system, a checkpoint whose abstractor supplies condensed candidates.
        encoder: The source of the word vectors and tokenizer.
        config: Fields in place of the system's, such as other parts.
        settings: Fields of `TrainingArguments`, in place of the system's schedule.
    """
    check_choice("The system", name, SYSTEMS)
    check_output_dir(TrainingArguments(output_dir, **settings))
    system = SYSTEMS[name]
    fields = system.fields(**config or {})
    is_abstractive = fields["abstractor"] == "encoder-decoder"
    if is_abstractive and abstractor:
        raise ValueError(f"{name} is an abstractor itself, and takes no other")
    if is_abstractive:
        fields.setdefault("abstractor_generated_words", _frequent_words(corpus["train"]))
    model = new_stage(CondenseSelectModel, encoder, seed=settings.get("seed", 0), **fields)
    _freeze_word_vectors(model)
    if abstractor:
        model = CondenseSelectModel.from_stages(load_abstractor(resolve_checkpoint(abstractor)), model.extractor)

    schedule: dict[str, Any] = {
        "max_steps": None if "num_train_epochs" in settings else system.steps or None,
        "per_device_train_batch_size": 64 if is_abstractive else 16,
        "optim": "muon",
        "learning_rate": 2e-3,
        "weight_decay": 0.05,
        "lr_scheduler_type": "linear",
    } | settings
    if steps := schedule["max_steps"]:
        schedule.setdefault("eval_steps", -(-steps // _VALIDATIONS))
    arguments = TrainingArguments(output_dir, **schedule)
    if is_abstractive:
        return train(SequenceTraining(model, **system.objective), corpus, arguments)
    if isinstance(model.extractor.ranker, Labeller):
        return train(LabelledSelection(model), corpus, arguments)
    if hasattr(model.extractor.encoder, "loss"):
        return train(Reconstruction(model), corpus, arguments)
    if any(weight.numel() for weight in model.extractor.parameters()):
        raise ValueError("No objective of the baselines trains these parts. A pointer has `train_extractor.py`.")
    model.save_pretrained(output_dir)
    return []


def _frequent_words(rows: Dataset) -> list[str]:
    """Return the words that most summaries hold, commonest first."""
    summaries = rows.shuffle(seed=0).select(range(min(len(rows), _ROWS_TO_COUNT)))["summary"]
    counts = Counter(chain.from_iterable(dict.fromkeys([".", *split_words(summary)]) for summary in summaries))
    return [word for word, _ in counts.most_common(_FREQUENT_WORDS)]


@torch.no_grad()
def _freeze_word_vectors(model: CondenseSelectModel) -> None:
    """Narrow them to their principal components. An auto-encoder would shrink a learned projection to nothing."""
    for module in list(model.modules()):
        if isinstance(module, StaticEmbeddings) and module.projection is not None:
            components = torch.linalg.eigh(module.table.T @ module.table).eigenvectors.flip(1).T[: module.size]
            module.projection.weight.zero_()[: len(components)] = components
            module.fold()
