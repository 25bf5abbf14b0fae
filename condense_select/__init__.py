"""Two-stage summarization. Importing the package registers the `condense-then-select` task with transformers."""

from pathlib import Path

from transformers import AutoConfig, AutoModel
from transformers.pipelines import PIPELINE_REGISTRY

from .abstractors import CompressionControllableAbstractor, SpanDeletionAbstractor
from .configuration import TASK, CondenseSelectConfig
from .extractor.extractor import CandidateExtractor
from .modeling import CondenseSelectModel
from .pipeline import CondenseThenSelectPipeline
from .report import Report
from .summary import Summary, SummarySentence

__version__ = "0.4.0"
__all__ = [
    "CandidateExtractor",
    "CompressionControllableAbstractor",
    "CondenseSelectConfig",
    "CondenseSelectModel",
    "CondenseThenSelectPipeline",
    "Report",
    "SpanDeletionAbstractor",
    "Summary",
    "SummarySentence",
    "checkpoint",
    "load_model",
]

_CHECKPOINTS = Path(__file__).parent / "checkpoints"


def _bundled() -> list[str]:
    return sorted(config.parent.name for config in _CHECKPOINTS.glob("*/config.json"))


def checkpoint(name: str) -> str:
    """Return the folder of a bundled checkpoint."""
    if name not in _bundled():
        raise ValueError(f"There is no bundled checkpoint named {name!r}. There are {_bundled()}.")
    return str(_CHECKPOINTS / name)


def resolve_checkpoint(name_or_path: str) -> str:
    """Return the folder of a bundled checkpoint for its name, and any other name as it is."""
    return checkpoint(name_or_path) if name_or_path in _bundled() else name_or_path


def load_model(name_or_path: str) -> CondenseSelectModel:
    """Load a bundled checkpoint, a folder, a hub model, or a baseline that needs no training, such as "textrank"."""
    if name_or_path not in _bundled() and "/" not in name_or_path and not Path(name_or_path, "config.json").exists():
        from .baselines import SYSTEMS, ready_system

        if name_or_path not in SYSTEMS:
            raise ValueError(
                f"{name_or_path} is no checkpoint's folder, nor one of {', '.join([*_bundled(), *SYSTEMS])}"
            )
        return ready_system(name_or_path)
    return CondenseSelectModel.from_pretrained(resolve_checkpoint(name_or_path))


AutoConfig.register(CondenseSelectConfig.model_type, CondenseSelectConfig)
AutoModel.register(CondenseSelectConfig, CondenseSelectModel)
PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=CondenseThenSelectPipeline,
    pt_model=AutoModel,
    default={"model": (str(_CHECKPOINTS / "base"), None)},
    type="text",
)
# With this attribute, saving a pipeline would copy our source and write this machine's paths into the config.
del CondenseThenSelectPipeline._registered_impl  # type: ignore[attr-defined]
