"""The first stage, which makes shorter versions of sentences. The config's `abstractor` field names one."""

from ..configuration import CondenseSelectConfig, find_part
from .base import Abstractor
from .deletion import SpanDeletionAbstractor
from .rewriting import CompressionControllableAbstractor

ABSTRACTORS: dict[str, type[Abstractor]] = {
    "rewriting": CompressionControllableAbstractor,
    "deletion": SpanDeletionAbstractor,
}


def load_abstractor(name_or_path: str) -> Abstractor:
    """Load the abstractor of a checkpoint, whichever kind it is."""
    config = CondenseSelectConfig.from_pretrained(name_or_path)
    return find_part("abstractor", config.abstractor, ABSTRACTORS).from_pretrained(name_or_path)
