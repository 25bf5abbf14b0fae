"""Builds the models that training starts from."""

from typing import Any, TypeVar

from transformers import set_seed

from ..configuration import CondenseSelectConfig
from ..embeddings import ContextualEmbeddings, StaticEmbeddings
from ..pretrained import CondenseSelectPreTrainedModel

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

Stage = TypeVar("Stage", bound=CondenseSelectPreTrainedModel)


def new_stage(
    stage: type[Stage], encoder: str = DEFAULT_ENCODER, contextual: bool = False, seed: int = 0, **fields: Any
) -> Stage:
    """Return an untrained stage, around the frozen word vectors of a pretrained encoder.

    Args:
        encoder: The name or folder of a sentence-transformers model. The stage takes its tokenizer too.
        contextual: Give the extractor the whole model, instead of its static word vectors alone.
        fields: Values for the config.
    """
    from sentence_transformers import SentenceTransformer  # takes seconds to import

    source = SentenceTransformer(encoder, device="cpu")
    transformer = source.transformers_model
    if transformer is None:
        raise ValueError(f"{encoder} has no transformer to take word vectors from")
    _check_names(fields)
    if contextual:
        fields["extractor_contextual_config"] = {**transformer.config.to_dict(), "_name_or_path": "", "dtype": None}

    set_seed(seed)
    model = stage(CondenseSelectConfig(vocab_size=transformer.config.vocab_size, **fields))
    for module in list(model.modules()):
        if isinstance(module, StaticEmbeddings | ContextualEmbeddings):
            module.start_from(transformer)
    return model.set_tokenizer(source.tokenizer)


def reconfigure(model: Stage, seed: int = 0, **fields: Any) -> Stage:
    """Return the model with some config fields changed. A selector that is new to it starts untrained."""
    _check_names(fields)
    set_seed(seed)
    changed = type(model)(CondenseSelectConfig(**model.config.to_dict() | fields))
    missing = changed.load_state_dict(model.state_dict(), strict=False).missing_keys
    if untrained := [name for name in missing if "pointer." not in name and "ranker." not in name]:
        raise ValueError(f"The new config needs weights that the model lacks, such as {untrained[0]}")
    assert model.tokenizer is not None
    return changed.set_tokenizer(model.tokenizer).eval()


def _check_names(fields: dict[str, Any]) -> None:
    if unknown := set(fields).difference(vars(CondenseSelectConfig())):
        raise ValueError(f"The config has no field named {', '.join(sorted(unknown))}")
