"""Fine-tunes a finished checkpoint on someone's own pairs, with a schedule that suits their number."""

import math
from dataclasses import dataclass
from typing import Any

from datasets import DatasetDict

from .. import load_model
from ..evaluation.rouge import ROUGE_TYPES, mean_rouge
from .arguments import TrainingArguments
from .corpora import read_document
from .loop import check_output_dir, train
from .objectives.actor_critic import ActorCritic
from .objectives.finetuning import DenseFineTuning

_VALIDATIONS = 6


@dataclass(frozen=True)
class FineTuningScores:
    """Mean ROUGE F1 on the validation rows. Lead takes as many opening sentences as the reference has."""

    lead: dict[str, float]
    before: dict[str, float]
    after: dict[str, float]

    def __str__(self) -> str:
        lines = [f"{'':8}" + "".join(f"{name:>11}" for name in ROUGE_TYPES)]
        for label, scores in vars(self).items():
            lines.append(f"{label:8}" + "".join(f"{100 * scores[name]:11.2f}" for name in ROUGE_TYPES))
        return "\n".join(lines)


def finetune(
    corpus: DatasetDict, output_dir: str, model_name_or_path: str = "base", **settings: Any
) -> FineTuningScores:
    """Save in `output_dir` the checkpoint that scores best on validation, which may be the starting one.

    Args:
        corpus: What `load_corpus` returns.
        model_name_or_path: "base", "rewrite", a folder or a hub name.
        settings: Fields of `TrainingArguments`, in place of the schedule's.
    """
    check_output_dir(TrainingArguments(output_dir, **settings))
    model = load_model(model_name_or_path)
    is_dense = model.extractor.reads_first
    if not is_dense and model.extractor.pointer is None:
        raise ValueError(f"{model_name_or_path} is a baseline. `examples/train_baseline.py` trains one on your pairs.")
    rows = len(corpus["train"])
    schedule: dict[str, Any] = {
        "num_train_epochs": 5 if rows < 500 else 3 if rows < 20_000 else 2,
        "per_device_train_batch_size": 4 if rows < 2000 else 16,
        "lr_scheduler_type": "linear",
        "optim": "muon" if is_dense else "adamw",
        "learning_rate": 2.5e-3 if is_dense else 1e-4,
        "max_grad_norm": 1.0,
    } | settings
    steps = schedule["num_train_epochs"] * rows / schedule["per_device_train_batch_size"]
    steps = schedule.get("max_steps") or steps
    schedule.setdefault("eval_steps", math.ceil(steps / _VALIDATIONS))
    arguments = TrainingArguments(output_dir, **schedule)

    history = train(DenseFineTuning(model) if is_dense else ActorCritic(model), corpus, arguments)
    leads = list(map(_lead, corpus["validation"]))
    best = max(history, key=lambda figures: figures["rouge"])
    return FineTuningScores(mean_rouge(leads, corpus["validation"]["summary"]), history[0], best)


def _lead(row: dict[str, Any]) -> str:
    document = read_document(row)
    count = min(document.num_sentences, len(row["summary"].splitlines()))
    return "\n".join(map(document.sentence_text, range(count)))
