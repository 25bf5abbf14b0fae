"""What a run leaves in its output folder: the best model, and the state that it resumes from."""

import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path

from accelerate import Accelerator

from ..pretrained import CondenseSelectPreTrainedModel

PROGRESS_FILE = "progress.json"


@dataclass
class Progress:
    step: int = 0
    best: float | None = None  # signed so that more is better
    stalled: int = 0  # validations since the best one
    halvings: int = 0
    history: list[dict[str, float]] = field(default_factory=list)


def save_model(model: CondenseSelectPreTrainedModel, card: str, folder: Path) -> None:
    """Replace the files one by one, so that a kill cannot leave half of one in place of the last good one."""
    staging = folder / "saving"
    model.save_pretrained(staging)
    (staging / "README.md").write_text(card, encoding="utf-8")
    for file in staging.iterdir():
        os.replace(file, folder / file.name)
    staging.rmdir()


def save_state(accelerator: Accelerator, progress: Progress, folder: Path) -> None:
    """The progress file names the step to resume from, and changes only once that step's state is whole."""
    current = folder / f"state-{progress.step}"
    # On CUDA an LSTM's weights lie in one buffer, and Accelerate's safetensors writer would drop all but the first.
    accelerator.save_state(str(current), safe_serialization=False)
    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        _write_progress(progress, folder)
        for stale in set(folder.glob("state-*")) - {current}:
            shutil.rmtree(stale)
    accelerator.wait_for_everyone()


def load_state(accelerator: Accelerator, folder: Path) -> Progress:
    """Restore the last saved state, or mark the folder as a new run's."""
    file = folder / PROGRESS_FILE
    progress = Progress(**json.loads(file.read_text())) if file.exists() else Progress()
    accelerator.wait_for_everyone()
    if progress.history:
        accelerator.load_state(str(folder / f"state-{progress.step}"))
    elif accelerator.is_main_process:
        folder.mkdir(parents=True, exist_ok=True)
        _write_progress(progress, folder)
    accelerator.wait_for_everyone()
    return progress


def _write_progress(progress: Progress, folder: Path) -> None:
    pending = folder / f"{PROGRESS_FILE}.new"
    pending.write_text(json.dumps(asdict(progress), indent=1))
    os.replace(pending, folder / PROGRESS_FILE)
