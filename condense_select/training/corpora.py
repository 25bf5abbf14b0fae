"""Loads pairs of documents and summaries with `datasets`, into the one form that the objectives read."""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict, DatasetInfo, concatenate_datasets, load_dataset
from datasets.fingerprint import Hasher

from .. import __version__
from ..readers.tables import find_column, read_rows, require_column
from ..text.document import Document
from ..text.splitting import sentence_ranges
from .arguments import CorpusArguments

logger = logging.getLogger(__name__)

TEXT_COLUMNS = ("article", "document", "text", "dialogue", "report", "source")
SUMMARY_COLUMNS = ("highlights", "abstract", "summary", "target")
_LONGEST_BULLET = 50  # words
_HELD_OUT = 0.15

_TREEBANK_SPELLING = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "``": '"', "''": '"', "`": "'"}
_TREEBANK_SPACE = re.compile(r" (?=[,.;:!?%)\]]|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b)|(?<=[(\[$£]) ")
_SPLIT_HYPHEN = re.compile(r"(?<=\w) - (?=\w)")
_QUOTATION = re.compile(r"""(?<!\S)(["'‘“]) ([^"\n]*?) (\1|[’”])(?!\S)""")


def load_corpus(arguments: CorpusArguments) -> DatasetDict:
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
        pairs = {
            split: prepare_pairs(_sample(corpus[split], limits[split]), *columns) for split in limits if split in corpus
        }
        if "validation" not in pairs:
            if len(pairs["train"]) < 2:
                raise ValueError(f"{name} has one usable row, which leaves none for validation")
            size = min(math.ceil(_HELD_OUT * len(pairs["train"])), arguments.max_eval_samples or len(pairs["train"]))
            pairs["train"], pairs["validation"] = pairs["train"].train_test_split(size, seed=0).values()
        for split in limits:
            parts[split].append(pairs[split])
    # For the model card, which must hold no local path.
    info = DatasetInfo(", ".join(Path(name).name if Path(name).exists() else name for name in corpora))
    return DatasetDict({split: concatenate_datasets(rows, info.copy()) for split, rows in parts.items()})


def prepare_pairs(rows: Dataset, text_column: str | None = None, summary_column: str | None = None) -> Dataset:
    """Return the columns `text`, `split` (how to find its sentences) and `summary` (one sentence a line).

    Rows without a document or without a summary are counted and left out.
    """
    columns = [require_column(rows.column_names, names) for names in _column_names(text_column, summary_column)]
    usable = rows.filter(_is_usable, input_columns=columns, desc="Checking rows")
    if not len(usable):
        raise ValueError(f"None of the {len(rows)} rows has both a document and a summary")
    if len(usable) < len(rows):
        logger.warning(f"Left out {len(rows) - len(usable)} of {len(rows)} rows that lack a document or a summary")
    return usable.map(
        _prepare_pair,
        input_columns=columns,
        remove_columns=rows.column_names,
        # `datasets` knows our functions only by name, so without this an upgrade would train on stale labels.
        new_fingerprint=Hasher.hash((usable._fingerprint, columns, __version__)),
        desc="Reading pairs",
    )


def read_document(row: dict[str, Any]) -> Document:
    return Document.from_text(row["text"], row["split"])


def _column_names(text_column: str | None, summary_column: str | None) -> list[Sequence[str]]:
    """Return the names to look for: those of the documents' column, then those of the summaries'."""
    return [[text_column] if text_column else TEXT_COLUMNS, [summary_column] if summary_column else SUMMARY_COLUMNS]


def _sample(rows: Dataset, limit: int | None) -> Dataset:
    return rows if limit is None or limit >= len(rows) else rows.shuffle(seed=0).select(range(limit))


def _load_file(name: str, text_column: str | None, summary_column: str | None) -> Dataset:
    """Read the file as the command line does, into columns that are named as the caller expects."""
    wanted = _column_names(text_column, summary_column)
    for own in wanted:
        read_rows(name, own)  # raises if the column is missing
    columns = [own[0] for own in wanted]
    status = Path(name).stat()

    def pairs(_version: tuple[int, int]) -> Iterator[dict[str, str]]:
        for row in read_rows(name, wanted[0]):
            if row.problem:
                logger.warning(f"{name}: {row.place}: {row.problem}")
            summary = row.values.get(find_column(row.values, wanted[1]) or "")
            yield {columns[0]: "" if row.problem else row.text, columns[1]: summary if isinstance(summary, str) else ""}

    return Dataset.from_generator(pairs, gen_kwargs={"_version": (status.st_size, status.st_mtime_ns)})


def _is_usable(text: Any, summary: Any) -> bool:
    return all(isinstance(value, str) and re.search(r"[^\W_]", value) for value in (text, summary))


def _prepare_pair(text: str, summary: str) -> dict[str, str]:
    # Research corpora often come lower-cased and tokenised, one sentence a line.
    tokenised = text.islower() and " .\n" in text
    if tokenised:
        text, summary = _untokenize(text), _untokenize(summary)
    # Short lines are bullet points, which ROUGE-Lsum takes as they are. Anything else is prose.
    lines = summary.strip().splitlines()
    if len(lines) == 1 or any(len(line.split()) > _LONGEST_BULLET for line in lines):
        pieces = (line[start:end] for line in lines for start, end in sentence_ranges(line))
        summary = "\n".join(pieces)
    return {"text": text, "split": "lines" if tokenised else "sentences", "summary": summary}


def _untokenize(text: str) -> str:
    for token, mark in _TREEBANK_SPELLING.items():
        text = text.replace(token, mark)
    return _SPLIT_HYPHEN.sub("-", _TREEBANK_SPACE.sub("", _QUOTATION.sub(r"\1\2\3", text)))
