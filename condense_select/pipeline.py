"""The `condense-then-select` task of transformers' `pipeline`."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import islice
from typing import Any

from torch.utils.data import Dataset
from transformers import Pipeline

from .options import SummaryOptions
from .summary import Summary
from .workers import in_processes, processes_for

_DEFAULT_BATCH_SIZE = 64
_CHARACTERS_PER_BATCH = 1_000_000  # a batch of books must not take a batch's worth of memory

# Options of transformers 4's summarization pipeline, and of `pipeline()` itself, that change nothing here:
# nothing is truncated or detokenised, and the search is not over tokens.
_WITHOUT_EFFECT = (
    "truncation",
    "clean_up_tokenization_spaces",
    "num_beams",
    "early_stopping",
    "length_penalty",
    "no_repeat_ngram_size",
    "num_workers",
    "local_files_only",
)
_FIXED = {"do_sample": False, "return_text": True, "return_tensors": False, "num_return_sequences": 1}
_RENAMED = {"max_new_tokens": "max_length", "min_new_tokens": "min_length"}


class CondenseThenSelectPipeline(Pipeline):
    """Summarizes texts. `docs/usage.md` describes the options and the results."""

    # The model brings its own tokenizer.
    _load_tokenizer = _load_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]

    def __init__(self, model: Any, **kwargs: Any) -> None:
        super().__init__(model.eval(), **kwargs)
        if model.tokenizer is None and self.tokenizer is not None:
            model.set_tokenizer(self.tokenizer)
        self.tokenizer = model.tokenizer
        SummaryOptions.from_keywords(**self._forward_params)

    def __call__(self, inputs: Any, *, batch_size: int | None = None, **kwargs: Any) -> Any:  # type: ignore[override]
        """Return a list with one result for each text. An iterator of texts gives a lazy iterator of results."""
        options = SummaryOptions.from_keywords(**self._forward_params | self._sanitize_parameters(**kwargs)[1])
        size = next(size for size in (batch_size, self._batch_size, _DEFAULT_BATCH_SIZE) if size is not None)
        if not isinstance(size, int) or size < 1:
            raise ValueError(f"batch_size must be a whole number of at least 1, not {size!r}")
        if isinstance(inputs, str):
            inputs = [inputs]
        elif hasattr(inputs, "column_names") or hasattr(inputs, "columns"):
            raise TypeError('Pass one column of the table, such as dataset["article"], not the whole table')
        elif isinstance(inputs, bytes | bytearray | Mapping | Set) or not isinstance(inputs, Iterable | Dataset):
            raise TypeError(f"Pass a string or a sequence of strings, not {type(inputs).__name__}")
        is_lazy = isinstance(inputs, Iterator | Dataset)
        if not is_lazy and self.device.type == "cpu":
            texts = [_checked(number, text) for number, text in enumerate(inputs)]
            if (processes := processes_for(len(texts))) > 1:
                return in_processes(lambda part: list(self._stream(iter(part), size, options)), texts, processes)
            inputs = texts
        results = self._stream(iter(inputs), size, options)
        return results if is_lazy else list(results)

    def _stream(self, texts: Iterator[Any], batch_size: int, options: SummaryOptions) -> Iterator[dict[str, Any]]:
        numbered = enumerate(texts)
        while True:
            batch, characters = [], 0
            for number, text in islice(numbered, batch_size):
                batch.append(_checked(number, text))
                characters += len(text)
                if characters > _CHARACTERS_PER_BATCH:
                    break
            if not batch:
                return
            yield from self.run_single(batch, {}, {"options": options}, {})

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict, dict, dict]:
        for name, only in _FIXED.items():
            if kwargs.pop(name, only) not in (only, None):
                raise ValueError(f"This pipeline supports only {name}={only}: it gives one summary, the same each time")
        for old, new in _RENAMED.items():
            if kwargs.get(old) is not None:  # in transformers 4 too, these win over the older names
                kwargs[new] = kwargs[old]
        return {}, {name: value for name, value in kwargs.items() if name not in (*_WITHOUT_EFFECT, *_RENAMED)}, {}

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        return self.model.push_to_hub(repo_id, **options)

    def preprocess(self, texts: list[str]) -> list[str]:  # type: ignore[override]
        """The model splits each text on the thread that summarizes it, while the others run their networks."""
        return texts

    def _forward(self, texts: list[str], options: SummaryOptions) -> list[Summary]:  # type: ignore[override]
        return self.model(texts, options)

    def postprocess(self, summaries: list[Summary]) -> list[dict[str, Any]]:  # type: ignore[override]
        return [summary.to_dict() for summary in summaries]


def _checked(number: int, text: Any) -> str:
    if not isinstance(text, str):
        raise TypeError(f"Document {number} must be a string, not {type(text).__name__}")
    return text
