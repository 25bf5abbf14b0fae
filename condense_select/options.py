"""The options of one call, checked once."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from .configuration import check_choice
from .extractor.budget import Budget
from .text.document import Document
from .text.splitting import SPLIT_MODES


@dataclass(frozen=True)
class SummaryOptions:
    """`docs/usage.md` explains each option."""

    max_words: int | None = None
    num_sentences: int | None = None
    ratio: float | None = None
    max_length: int | None = None
    min_length: int | None = None
    condense: bool = True
    return_candidates: bool = False
    split: str = "sentences"
    title: str | None = None

    @classmethod
    def from_keywords(cls, **options: Any) -> "SummaryOptions":
        known = [field.name for field in fields(cls)]
        if unknown := sorted(set(options).difference(known)):
            raise ValueError(f"Unknown option {', '.join(unknown)}. The options are {', '.join(known)}.")
        return cls(**options)

    def __post_init__(self) -> None:
        check_choice("split", self.split, SPLIT_MODES)
        for name, least in (("max_words", 1), ("num_sentences", 1), ("max_length", 1), ("min_length", 0)):
            value = getattr(self, name)
            if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or value < least):
                raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
        if self.ratio is not None and not (isinstance(self.ratio, Real) and 0 < self.ratio <= 1):
            raise ValueError(f"ratio must be above 0 and at most 1, not {self.ratio!r}")
        for name in ("condense", "return_candidates"):
            if getattr(self, name) not in (True, False):
                raise ValueError(f"{name} must be True or False, not {getattr(self, name)!r}")
        if not isinstance(self.title, str | None):
            raise ValueError(f"title must be a string, not {self.title!r}")
        if self.ratio and self.num_sentences:
            raise ValueError("ratio and num_sentences both set the summary's size. Give one of them.")
        if (self.max_words or self.ratio) and (self.max_length or self.min_length):
            raise ValueError(
                "Give the length in words (max_words, ratio) or tokens (max_length, min_length), not both."
            )
        if self.max_length and self.min_length and self.min_length > self.max_length:
            raise ValueError(f"min_length ({self.min_length}) is above max_length ({self.max_length})")

    @property
    def counts_tokens(self) -> bool:
        return bool(self.max_length or self.min_length)

    def budget(self, document: Document) -> Budget:
        most = self.max_words or self.max_length
        if self.ratio:
            # The allowance keeps 0.29 of 100 words from rounding down to 28.
            share = math.floor(self.ratio * len(document.text.split()) + 1e-9)
            most = min(share, most or share)
        return Budget(
            least=int(self.min_length or 0),
            most=None if most is None else int(most),
            sentences=self.num_sentences and int(self.num_sentences),
            fill=bool(self.ratio),
        )
