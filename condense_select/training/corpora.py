"""Loads pairs of documents and summaries with `datasets`, into the one form that the objectives read."""

import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict, DatasetInfo, Features, List, Value, concatenate_datasets, load_dataset

from ..readers.pairs import SUMMARY_COLUMNS, TEXT_COLUMNS, is_text, prepare_pair, references_of
from ..readers.tables import find_column, read_rows, require_column
from ..text.document import Document
from .arguments import CorpusArguments
from .caching import map_rows

logger = logging.getLogger(__name__)

_HELD_OUT = 0.15


def load_corpus(arguments: CorpusArguments, num_proc: int | None = None) -> DatasetDict:
    """Return the `train` and `validation` rows of all the named corpora, as `prepare_pairs` gives them."""
    columns = (arguments.text_column, arguments.summary_column)
    corpora = {name: load_dataset(name, arguments.dataset_config_name) for name in arguments.dataset_name}
    if arguments.train_file:
        files = {"train": arguments.train_file, "validation": arguments.validation_file}
        corpora[arguments.train_file] = {split: _load_file(file, *columns) for split, file in files.items() if file}

    limits = {"train": arguments.max_train_samples, "validation": arguments.max_eval_samples}
    parts: dict[str, list[Dataset]] = {split: [] for split in limits}
    for name, corpus in corpora.items():
        if "train" not in corpus:
            raise ValueError(f"{name} has no train split. It has {list(corpus)}.")
        splits = {split: _sample(corpus[split], limit) for split, limit in limits.items() if split in corpus}
        if "validation" not in splits:
            splits["train"], splits["validation"] = _hold_out(name, splits["train"], columns, limits["validation"])
        for split, rows in splits.items():
            parts[split].append(prepare_pairs(rows, *columns, num_proc))
    # For the model card, which must hold no local path.
    info = DatasetInfo(", ".join(Path(name).name if Path(name).exists() else name for name in corpora))
    return DatasetDict({split: concatenate_datasets(rows, info.copy()) for split, rows in parts.items()})


def prepare_pairs(
    rows: Dataset, text_column: str | None = None, summary_column: str | None = None, num_proc: int | None = None
) -> Dataset:
    """Return the columns `text`, `split` (how to find its sentences) and `summary` (one sentence a line).

    A row with a list of summaries gives a pair for each. Rows without a document or a summary are counted and left out.
    """
    usable, columns = _usable(rows, text_column, summary_column)
    return map_rows(usable, _prepare_pairs, "Reading pairs", num_proc, columns)


def read_document(row: dict[str, Any]) -> Document:
    return Document.from_text(row["text"], row["split"])


def _column_names(text_column: str | None, summary_column: str | None) -> list[Sequence[str]]:
    """Return the names to look for: those of the documents' column, then those of the summaries'."""
    return [[text_column] if text_column else TEXT_COLUMNS, [summary_column] if summary_column else SUMMARY_COLUMNS]


def _hold_out(name: str, rows: Dataset, columns: tuple[str | None, str | None], limit: int | None) -> list[Dataset]:
    """Split whole rows, so that no document has one reference in training and another in validation."""
    usable = _usable(rows, *columns)[0]
    if len(usable) < 2:
        raise ValueError(f"{name} has one usable row, which leaves none for validation")
    size = min(math.ceil(_HELD_OUT * len(usable)), limit or len(usable))
    return list(usable.train_test_split(size, seed=0).values())


def _usable(rows: Dataset, text_column: str | None, summary_column: str | None) -> tuple[Dataset, list[str]]:
    columns = [require_column(rows.column_names, names) for names in _column_names(text_column, summary_column)]
    usable = rows.filter(_is_usable, input_columns=columns, desc="Checking rows")
    if not len(usable):
        raise ValueError(f"None of the {len(rows)} rows has both a document and a summary")
    if len(usable) < len(rows):
        logger.warning(f"Left out {len(rows) - len(usable)} of {len(rows)} rows that lack a document or a summary")
    return usable, columns


def _is_usable(text: Any, summary: Any) -> bool:
    return is_text(text) and bool(references_of(summary))


def _sample(rows: Dataset, limit: int | None) -> Dataset:
    return rows if limit is None or limit >= len(rows) else rows.shuffle(seed=0).select(range(limit))


def _load_file(name: str, text_column: str | None, summary_column: str | None) -> Dataset:
    """Read the file as the command line does, into columns that are named as the caller expects."""
    wanted = _column_names(text_column, summary_column)
    for own in wanted:
        read_rows(name, own)  # raises if the column is missing
    columns = [own[0] for own in wanted]
    status = Path(name).stat()

    def pairs(_version: tuple[int, int]) -> Iterator[dict[str, Any]]:
        for row in read_rows(name, wanted[0]):
            if row.problem:
                logger.warning(f"{name}: {row.place}: {row.problem}")
            summary = row.values.get(find_column(row.values, wanted[1]) or "")
            yield {columns[0]: "" if row.problem else row.text, columns[1]: references_of(summary)}

    features = Features({columns[0]: Value("string"), columns[1]: List(Value("string"))})
    return Dataset.from_generator(pairs, features, gen_kwargs={"_version": (status.st_size, status.st_mtime_ns)})


def _prepare_pairs(texts: list[str], summaries: list[Any]) -> dict[str, list]:
    pairs = [prepare_pair(text, references_of(own)) for text, own in zip(texts, summaries, strict=True)]
    return {
        "text": [pair.text for pair in pairs for _ in pair.references],
        "split": [pair.split for pair in pairs for _ in pair.references],
        "summary": [reference for pair in pairs for reference in pair.references],
    }
