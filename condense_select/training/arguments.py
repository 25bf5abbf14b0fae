"""The settings of a training run. The scripts in `examples/` turn these fields into flags."""

from argparse import ArgumentTypeError
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from transformers.hf_argparser import string_to_bool

from ..configuration import check_choice

_ABOUT_THE_MACHINE = (
    "output_dir",
    "resume_from_checkpoint",
    "preprocessing_num_workers",
    "dataloader_num_workers",
    "use_cpu",
    "report_to",
    "push_to_hub",
    "hub_model_id",
    "hub_private_repo",
)
_POSITIVE = (
    "num_train_epochs",
    "max_steps",
    "per_device_train_batch_size",
    "gradient_accumulation_steps",
    "eval_steps",
)


def option(default: Any, explanation: str) -> Any:
    return field(default=default, metadata={"help": explanation})


@dataclass
class CorpusArguments:
    dataset_name: list[str] = field(default_factory=list, metadata={"help": "Hub names or folders of pairs."})
    train_file: str | None = option(None, "Pairs in CSV, JSON Lines or Parquet.")
    validation_file: str | None = option(None, "Pairs for validation. Without it, some of train_file's are held out.")
    dataset_config_name: str | None = option(None, "The configuration of a hub data set, such as 3.0.0.")
    text_column: str | None = option(None, "The column of documents. The usual names are found unaided.")
    summary_column: str | None = option(None, "The column of reference summaries.")
    max_train_samples: int | None = option(None, "Use a seeded sample of this many training rows from each corpus.")
    max_eval_samples: int | None = option(500, "Use a seeded sample of this many validation rows from each corpus.")

    def __post_init__(self) -> None:
        if not self.dataset_name and not self.train_file:
            raise ValueError("Give dataset_name or train_file")
        if self.validation_file and not self.train_file:
            raise ValueError("validation_file goes with train_file")


@dataclass
class TrainingArguments:
    output_dir: str = field(metadata={"help": "Receives the best model, and the state that resuming needs."})
    resume_from_checkpoint: str | None = field(  # or a bool, which HfArgumentParser cannot be told
        default=None, metadata={"help": "Go on from the last state saved in output_dir.", "nargs": "?", "const": "true"}
    )
    num_train_epochs: float = option(3.0, "Passes over the training rows.")
    per_device_train_batch_size: int = option(32, "Rows in each process's batch.")
    gradient_accumulation_steps: int = option(1, "Batches in each update.")
    optim: str = option("adamw", "adamw, or muon for the weight matrices with AdamW for the rest.")
    learning_rate: float = option(1e-3, "The peak learning rate.")
    lr_scheduler_type: str = option("plateau", "plateau halves the rate when validation stalls; linear decays to 0.")
    early_stopping_patience: int = option(4, "With plateau, stop after this many validations in a row without gain.")
    weight_decay: float = option(0.0, "Decoupled weight decay of the matrices.")
    max_grad_norm: float = option(2.0, "Gradients are clipped to this L2 norm.")
    eval_steps: int = option(500, "Updates between validations. The state is saved after each.")
    mixed_precision: str = option("auto", "no, bf16, fp16, or auto for bf16 where the hardware has it.")
    preprocessing_num_workers: int | None = option(None, "Processes that prepare labels.")
    use_cpu: bool = option(False, "Train on the CPU even if there is a GPU.")
    seed: int = option(0, "Seeds the order of rows, dropout and sampling.")
    max_steps: int | None = option(None, "Train for this many updates, whatever num_train_epochs says.")
    dataloader_num_workers: int = option(0, "Processes that make batches ahead. They help to keep a GPU busy.")
    report_to: list[str] = field(default_factory=list, metadata={"help": "Trackers, such as tensorboard or wandb."})
    push_to_hub: bool = option(False, "Upload the best model and its card when training ends.")
    hub_model_id: str | None = option(None, "The repository, as owner/name. By default, output_dir's name.")
    hub_private_repo: bool = option(True, "Whether a new repository is private.")

    def __post_init__(self) -> None:
        check_choice("optim", self.optim, ("adamw", "muon"))
        check_choice("lr_scheduler_type", self.lr_scheduler_type, ("plateau", "linear"))
        check_choice("mixed_precision", self.mixed_precision, ("auto", "no", "bf16", "fp16"))
        for name in _POSITIVE:
            if getattr(self, name) is not None and getattr(self, name) <= 0:
                raise ValueError(f"{name} must be above 0, not {getattr(self, name)}")
        names = [self.report_to] if isinstance(self.report_to, str) else self.report_to
        self.report_to = [name for name in names if name != "none"]

    def shareable(self) -> dict[str, Any]:
        """Return the settings that shape the result, which hold no path or account name."""
        return {name: value for name, value in vars(self).items() if name not in _ABOUT_THE_MACHINE}

    @property
    def resumes(self) -> bool:
        """The setting is a truth value or, as in transformers, the run's folder or one of its states."""
        value = str(self.resume_from_checkpoint or False)
        folder = Path(value).resolve()
        if Path(self.output_dir).resolve() in (folder, folder.parent if folder.name.startswith("state-") else None):
            return True
        try:
            return string_to_bool(value)
        except ArgumentTypeError:
            raise ValueError(
                f"A run resumes in its own folder, so output_dir must be {value}. To start a new run from its best "
                "model, give it as model_name_or_path."
            ) from None
