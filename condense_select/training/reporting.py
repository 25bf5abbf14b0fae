"""Where a run's results go besides its folder: experiment trackers, and the hub."""

from pathlib import Path

from accelerate import Accelerator
from accelerate.tracking import filter_trackers
from huggingface_hub import create_repo

from ..pretrained import CondenseSelectPreTrainedModel
from .arguments import TrainingArguments


class Reporter:
    """Checks both on construction, so that a missing package or token stops the run before it trains."""

    def __init__(self, accelerator: Accelerator, arguments: TrainingArguments) -> None:
        self.accelerator, self.arguments = accelerator, arguments
        for name in arguments.report_to:
            if name != "all" and not filter_trackers([name], arguments.output_dir):  # Accelerate would say nothing
                raise ValueError(f"report_to names {name}, which is not installed")
        self.repository = None
        if arguments.push_to_hub and accelerator.is_main_process:
            name = arguments.hub_model_id or Path(arguments.output_dir).resolve().name
            self.repository = create_repo(name, private=arguments.hub_private_repo, exist_ok=True).repo_id

    def start(self) -> None:
        self.accelerator.init_trackers("condense-select", self.arguments.shareable())

    def log(self, split: str, figures: dict[str, float], step: int) -> None:
        self.accelerator.log({f"{split}/{name}": value for name, value in figures.items()}, step)

    def finish(self, kind: type[CondenseSelectPreTrainedModel]) -> None:
        # `end_training` would also dissolve the process group, which a next stage of training needs.
        for tracker in self.accelerator.trackers:
            tracker.finish()
        if self.repository:
            kind.from_pretrained(self.arguments.output_dir).push_to_hub(self.repository)
