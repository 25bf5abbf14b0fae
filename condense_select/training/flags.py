"""The command line of a script that picks its own schedule, which the flags that are given then override."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from transformers import HfArgumentParser

from .arguments import CorpusArguments, TrainingArguments
from .corpora import load_corpus


class ScheduledParser(HfArgumentParser):
    def __init__(self, description: str | None) -> None:
        super().__init__([CorpusArguments, TrainingArguments], description=description)  # type: ignore[list-item]
        self.set_defaults(**{field.name: None for field in fields(TrainingArguments)})

    def run(self, function: Callable[..., Any]) -> Any:
        """Call the function with `corpus` and the other flags as keywords. Bad input ends in a plain message."""
        flags = {name: value for name, value in vars(self.parse_args()).items() if value is not None}
        try:
            named = {field.name: flags.pop(field.name) for field in fields(CorpusArguments) if field.name in flags}
            corpus = load_corpus(CorpusArguments(**named), flags.get("preprocessing_num_workers"))
            return function(corpus=corpus, **flags)
        except (OSError, ValueError) as error:
            self.exit(1, f"{error}\n")
