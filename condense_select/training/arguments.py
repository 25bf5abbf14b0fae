"""The settings of a training run. The scripts in `examples/` turn these fields into flags."""

from dataclasses import dataclass, field
from typing import Any

from ..configuration import check_choice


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
    resume_from_checkpoint: bool = option(False, "Go on from the last state saved in output_dir.")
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

    def __post_init__(self) -> None:
        check_choice("optim", self.optim, ("adamw", "muon"))
        check_choice("lr_scheduler_type", self.lr_scheduler_type, ("plateau", "linear"))
        check_choice("mixed_precision", self.mixed_precision, ("auto", "no", "bf16", "fp16"))
        for name in ("num_train_epochs", "per_device_train_batch_size", "gradient_accumulation_steps", "eval_steps"):
            if getattr(self, name) <= 0:
                raise ValueError(f"{name} must be above 0, not {getattr(self, name)}")
