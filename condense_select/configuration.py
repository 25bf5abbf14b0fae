"""The one config that both stages and the composite model share."""

from collections.abc import Collection, Mapping, Sequence
from importlib import import_module
from typing import Any, TypeVar

from transformers import AutoConfig, PreTrainedConfig

from .text.vocabulary import LINKING_WORDS

FORMAT_VERSION = 1
TASK = "condense-then-select"
MODES = ("condense-then-select", "select-then-compress")

# Each variant of the rewriting abstractor, and the training pairs of the network that it decodes with.
REWRITING_NETWORKS = {
    "compression-control": "compression-control",
    "top-k": "one-to-one",
    "long-short": "one-to-one",
    "two-to-one": "two-to-one",
}

Part = TypeVar("Part")


class CondenseSelectConfig(PreTrainedConfig):
    """Names each part of a summarizer and gives its sizes. `docs/configuration.md` explains every field.

    Fields that start with `abstractor` describe the first stage, and those that start with `extractor` the second.
    """

    model_type = "condense-select"
    sub_configs = {"extractor_contextual_config": AutoConfig}  # noqa: RUF012

    def __init__(
        self,
        format_version: int = FORMAT_VERSION,
        vocab_size: int = 30522,
        abstractor: str = "rewriting",
        abstractor_embedding_size: int = 128,
        abstractor_hidden_size: int = 256,
        abstractor_variants: Sequence[str] = ("compression-control",),
        abstractor_generated_words: Sequence[str] = tuple(sorted(LINKING_WORDS)),
        abstractor_top_k: int = 2,
        abstractor_beam_size: int = 5,
        abstractor_rank_penalty: float = 1.0,
        abstractor_max_words: int = 40,
        abstractor_span_confidence: float = 0.8,
        abstractor_thresholds: Sequence[float] = (0.8, 1.3),
        extractor_encoder: str = "hierarchical",
        extractor_selector: str = "pointer",
        extractor_contextual_config: PreTrainedConfig | dict[str, Any] | None = None,
        extractor_embedding_size: int = 128,
        extractor_hidden_size: int = 256,
        extractor_filters: int = 100,
        extractor_beam_size: int = 3,
        extractor_bigram_weight: float = 1.0,
        extractor_alignment_weight: float = 0.5,
        extractor_condensed_bonus: float = 0.0,
        extractor_length_scale: float = 1.0,
        extractor_shortlist_scale: float = 5.0,
        extractor_mode: str = "condense-then-select",
        extractor_reading_rules: bool = True,
        extractor_cumulative_stop: bool = False,
        abstractor_checks: bool = True,
        abstractor_encoder: str = "bilstm",
        abstractor_attention: str = "coverage",
        abstractor_decoder: str = "lstm",
        abstractor_copying: str = "mixture",
        abstractor_source: str = "sentence",
        **kwargs: Any,
    ) -> None:
        if format_version > FORMAT_VERSION:
            raise ValueError(
                f"This checkpoint has format version {format_version}, and this release of condense-select reads up "
                f"to version {FORMAT_VERSION}. Upgrade condense-select to open it."
            )
        for variant in abstractor_variants:
            check_choice("abstractor_variants", variant, REWRITING_NETWORKS)
        check_choice("extractor_mode", extractor_mode, MODES)
        if isinstance(extractor_contextual_config, dict):
            extractor_contextual_config = AutoConfig.for_model(**extractor_contextual_config)

        self.format_version = format_version
        self.vocab_size = vocab_size
        self.abstractor = abstractor
        self.abstractor_embedding_size = abstractor_embedding_size
        self.abstractor_hidden_size = abstractor_hidden_size
        self.abstractor_variants = list(abstractor_variants)
        self.abstractor_generated_words = list(abstractor_generated_words)
        self.abstractor_top_k = abstractor_top_k
        self.abstractor_beam_size = abstractor_beam_size
        self.abstractor_rank_penalty = abstractor_rank_penalty
        self.abstractor_max_words = abstractor_max_words
        self.abstractor_span_confidence = abstractor_span_confidence
        self.abstractor_thresholds = list(abstractor_thresholds)
        self.extractor_encoder = extractor_encoder
        self.extractor_selector = extractor_selector
        self.extractor_contextual_config = extractor_contextual_config
        self.extractor_embedding_size = extractor_embedding_size
        self.extractor_hidden_size = extractor_hidden_size
        self.extractor_filters = extractor_filters
        self.extractor_beam_size = extractor_beam_size
        self.extractor_bigram_weight = extractor_bigram_weight
        self.extractor_alignment_weight = extractor_alignment_weight
        self.extractor_condensed_bonus = extractor_condensed_bonus
        self.extractor_length_scale = extractor_length_scale
        self.extractor_shortlist_scale = extractor_shortlist_scale
        self.extractor_mode = extractor_mode
        self.extractor_reading_rules = extractor_reading_rules
        self.extractor_cumulative_stop = extractor_cumulative_stop
        self.abstractor_checks = abstractor_checks
        self.abstractor_encoder = abstractor_encoder
        self.abstractor_attention = abstractor_attention
        self.abstractor_decoder = abstractor_decoder
        self.abstractor_copying = abstractor_copying
        self.abstractor_source = abstractor_source
        super().__init__(**kwargs)

    def stage_fields(self, stage: str) -> dict[str, Any]:
        """Return the fields of the "abstractor" or the "extractor"."""
        return {name: value for name, value in vars(self).items() if name.startswith(stage)}


def check_choice(field: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise ValueError(f"{field} must be one of {sorted(choices)}, not {value!r}")


def find_part(field: str, name: str, table: Mapping[str, Part]) -> Part:
    """Look a part up by name. The baselines add theirs to the tables, and are imported only when one is asked for."""
    if name not in table:
        import_module(".baselines", __package__)
    check_choice(field, name, table)
    return table[name]
