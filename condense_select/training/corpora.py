"""Loads pairs of documents and summaries with `datasets`, into the one form that the objectives read."""

import re
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict, concatenate_datasets, load_dataset

from ..text.document import Document
from ..text.splitting import sentence_ranges
from .arguments import CorpusArguments

TEXT_COLUMNS = ("article", "document", "text", "dialogue", "report", "source")
SUMMARY_COLUMNS = ("highlights", "abstract", "summary", "target")
_LONGEST_BULLET = 50  # words
_BUILDERS = {".jsonl": "json", ".json": "json", ".parquet": "parquet", ".csv": "csv"}

_TREEBANK_SPELLING = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "``": '"', "''": '"', "`": "'"}
_TREEBANK_SPACE = re.compile(r" (?=[,.;:!?%)\]]|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b)|(?<=[(\[$£]) ")
_SPLIT_HYPHEN = re.compile(r"(?<=\w) - (?=\w)")
_QUOTATION = re.compile(r"""(?<!\S)(["'‘“]) ([^"\n]*?) (\1|[’”])(?!\S)""")


def load_corpus(arguments: CorpusArguments) -> DatasetDict:
    """Return the `train` and `validation` rows of all the named corpora, as `prepare_pairs` gives them."""
    limits = {"train": arguments.max_train_samples, "validation": arguments.max_eval_samples}
    parts: dict[str, list[Dataset]] = {split: [] for split in limits}
    for name in arguments.dataset_name:
        corpus = load_splits(name, arguments.dataset_config_name)
        if "validation" not in corpus:
            held_out = corpus["train"].train_test_split(test_size=0.1, seed=0)
            corpus = DatasetDict(train=held_out["train"], validation=held_out["test"])
        for split, limit in limits.items():
            rows = corpus[split]
            if limit is not None and limit < len(rows):
                rows = rows.shuffle(seed=0).select(range(limit))
            parts[split].append(prepare_pairs(rows, arguments.text_column, arguments.summary_column))
    return DatasetDict({split: concatenate_datasets(rows) for split, rows in parts.items()})


def load_splits(name: str, config_name: str | None = None) -> DatasetDict:
    """Load a hub data set, a folder, or one file, whose rows then are the `train` split."""
    if builder := _BUILDERS.get(Path(name).suffix.lower()):
        return load_dataset(builder, data_files=name)
    return load_dataset(name, config_name)


def prepare_pairs(rows: Dataset, text_column: str | None = None, summary_column: str | None = None) -> Dataset:
    """Return the columns `text`, `split` (how to find its sentences) and `summary` (one sentence a line).

    Rows without a document or without a summary are left out.
    """
    columns = [_find_column(rows, text_column, TEXT_COLUMNS), _find_column(rows, summary_column, SUMMARY_COLUMNS)]
    usable = rows.filter(
        lambda *pair: all(isinstance(value, str) and re.search(r"[^\W_]", value) for value in pair),
        input_columns=columns,
        desc="Checking rows",
    )
    if not len(usable):
        raise ValueError(f"None of the {len(rows)} rows has text in both {columns[0]!r} and {columns[1]!r}")
    return usable.map(_prepare_pair, input_columns=columns, remove_columns=rows.column_names, desc="Reading pairs")


def read_document(row: dict[str, Any]) -> Document:
    return Document.from_text(row["text"], row["split"])


def _find_column(rows: Dataset, given: str | None, usual: tuple[str, ...]) -> str:
    by_lower_name = {name.strip().lower(): name for name in rows.column_names}
    wanted = usual if given is None else (given,)
    for name in wanted:
        if name.lower() in by_lower_name:
            return by_lower_name[name.lower()]
    raise ValueError(f"The corpus has no column named {' or '.join(map(repr, wanted))}. It has {rows.column_names}")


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
