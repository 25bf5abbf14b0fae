"""Each system of the survey is a named preset of parts. `docs/baselines.md` describes them."""

from dataclasses import dataclass, field
from typing import Any

from transformers import AutoTokenizer

from .. import checkpoint
from ..configuration import CondenseSelectConfig, check_choice
from ..modeling import CondenseSelectModel

# As published, without this package's rules for reading well and its checks on rewrites.
_COMMON = {
    "abstractor": "none",
    "abstractor_checks": False,
    "extractor_encoder": "none",
    "extractor_selector": "lead",
    "extractor_reading_rules": False,
}


@dataclass(frozen=True)
class System:
    """
    Attributes:
        parts: Fields of the config.
        steps: Updates that take about ten minutes on one core. 0 if there is nothing to learn.
        objective: Options of its training objective.
    """

    parts: dict[str, Any]
    steps: int = 0
    objective: dict[str, float] = field(default_factory=dict)

    def fields(self, **changes: Any) -> dict[str, Any]:
        fields = _COMMON | self.parts | changes
        if fields.get("abstractor_source") == "document":  # the summary is all that the abstractor writes
            whole = {"extractor_selector": "versions", "extractor_mode": "condense-then-select"}
            return fields | whole | {"abstractor_max_words": 100} | changes
        return fields


def _extractive(encoder: str, selector: str, steps: int, **fields: Any) -> System:
    parts = {"extractor_encoder": encoder, "extractor_selector": selector, "extractor_hidden_size": 128}
    return System(parts | fields, steps)


def _abstractive(encoder: str, attention: str, decoder: str, copying: str, steps: int, **objective: float) -> System:
    """On sentences, it rewrites the first three."""
    parts = {
        "abstractor": "encoder-decoder",
        "abstractor_encoder": encoder,
        "abstractor_attention": attention,
        "abstractor_decoder": decoder,
        "abstractor_copying": copying,
        "abstractor_embedding_size": 256,
        "abstractor_beam_size": 4,
        "abstractor_rank_penalty": 0.0,
        "extractor_mode": "select-then-compress",
    }
    return System(parts, steps, objective)


SYSTEMS = {
    **{name: System({"extractor_selector": name}) for name in ("lead", "luhn", "teaser", "lsa", "textrank")},
    "vector-addition": _extractive("addition", "submodular", 0),
    "vector-auto-encoder": _extractive("auto-encoder", "submodular", 6500),
    "cnnlm": _extractive("cnn-lm", "prestige", 11000),
    "priorsum": _extractive("prior", "regression", 6500),
    "nn-se": _extractive("cnn-lstm", "lstm-labeller", 3000),
    "summarunner": _extractive("gru-gru", "running-summary", 1800),
    "abs-bag-of-words": _abstractive("bag-of-words", "none", "feed-forward", "none", 10000),
    "abs-convolutional": _abstractive("convolutional", "none", "feed-forward", "none", 5500),
    "abs-attention": _abstractive("smoothing", "dot", "feed-forward", "none", 6500),
    "ras-elman": _abstractive("positional", "dot", "elman", "none", 6000),
    "ras-lstm": _abstractive("positional", "dot", "lstm", "none", 4500),
    "hierarchical-rnn": _abstractive("feature-rich", "hierarchical", "gru", "switch", 2300),
    "pointer-generator": _abstractive("bilstm", "coverage", "lstm", "mixture", 3300),
    "intra-attention": _abstractive("bilstm", "intra", "lstm", "mixture", 2300, gamma=0.99),
}


def ready_system(name: str) -> CondenseSelectModel:
    """Return a system that has no weights."""
    check_choice("The system", name, SYSTEMS)
    fields = SYSTEMS[name].fields()
    if (fields["abstractor"], fields["extractor_encoder"]) != ("none", "none"):
        raise ValueError(
            f"The weights of {name} are not bundled. Make them with `examples/train_baseline.py --system {name}`, "
            "and give its output folder."
        )
    tokenizer = AutoTokenizer.from_pretrained(checkpoint("base"))  # for lengths in tokens
    return CondenseSelectModel(CondenseSelectConfig(**fields)).set_tokenizer(tokenizer).eval()
