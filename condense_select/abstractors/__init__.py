"""The first stage, which makes shorter versions of sentences. The config's `abstractor` field names one."""

from ..configuration import CondenseSelectConfig
from .base import Abstractor
from .deletion import SpanDeletionAbstractor
from .rewriting import CompressionControllableAbstractor

ABSTRACTORS: dict[str, type[Abstractor]] = {
    "rewriting": CompressionControllableAbstractor,
    "deletion": SpanDeletionAbstractor,
}


def load_abstractor(name_or_path: str) -> Abstractor:
    """Load the abstractor of a checkpoint, whichever kind it is."""
    return ABSTRACTORS[CondenseSelectConfig.from_pretrained(name_or_path).abstractor].from_pretrained(name_or_path)
