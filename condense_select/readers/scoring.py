"""Reads what an evaluation scores: documents with their references, and files of predictions."""

import io
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .documents import read_document
from .pairs import (
    SUMMARY_COLUMNS,
    TEXT_COLUMNS,
    Pair,
    is_text,
    one_sentence_a_line,
    prepare_pair,
    references_of,
    untokenize,
)
from .tables import Row, find_column, read_rows, require_column

PREDICTION_COLUMNS = ("summary_text", "prediction", "predictions", "generated", "hypothesis", "output")


class ScoredRows(NamedTuple):
    pairs: list[Pair]
    numbers: list[int]  # of each pair's row
    ids: list[str | None]  # of every row that was read, usable or not
    problems: list[str]


def read_scored_rows(
    name: str,
    config: str | None = None,
    split: str | None = None,
    limit: int | None = None,
    text_column: str | None = None,
    summary_columns: Sequence[str] = (),
    needs_text: bool = True,
) -> ScoredRows:
    """Read the first rows of a corpus, by default of its test split. Each of `summary_columns` adds references."""
    wanted = [[column] for column in summary_columns] or [list(SUMMARY_COLUMNS)]
    texts = [text_column] if text_column else TEXT_COLUMNS
    rows = ScoredRows([], [], [], [])
    seen: dict[str, None] = {}
    for number, row in enumerate(islice(read_rows(name, wanted[0], config, split, "test", is_text=False), limit)):
        seen |= dict.fromkeys(row.values)
        text, *cells = (row.values.get(find_column(row.values, own) or "") for own in (texts, *wanted))
        references = [reference for cell in cells for reference in references_of(cell)]
        rows.ids.append(_id(row))
        if row.problem or not references or (needs_text and not is_text(text)):
            rows.problems.append(f"{row.place}: {row.problem or 'lacks a document or a reference'}")
        else:
            rows.pairs.append(prepare_pair(text if isinstance(text, str) else "", references))
            rows.numbers.append(number)
    for own in [*wanted, texts] if needs_text else wanted:
        require_column(seen, own, name)
    if not rows.pairs:
        raise ValueError(f"{name}: no row can be scored. {rows.problems[0]}")
    return rows


def read_predictions(name: str, rows: ScoredRows, is_limited: bool, column: Sequence[str]) -> list[str]:
    """Return a prediction for each pair: by `id` if both sides have distinct ones, and otherwise by order."""
    if Path(name).suffix.lower() == ".txt":
        texts = [line.strip() for line in io.StringIO(read_document(Path(name).read_bytes(), "text"), newline=None)]
        while len(texts) > len(rows.ids) and not texts[-1]:
            texts.pop()
        ids: list[str | None] = []
    else:
        found = list(read_rows(name, column, usual_split="test", is_text=False))
        if bad := next((row for row in found if row.problem), None):
            raise ValueError(f"{name}: {bad.place}: {bad.problem}")
        texts, ids = [_prediction(row, column) for row in found], list(map(_id, found))

    if _are_keys(ids) and _are_keys(rows.ids):
        by_id = dict(zip(ids, texts, strict=True))
        if missing := [rows.ids[number] for number in rows.numbers if rows.ids[number] not in by_id]:
            raise ValueError(f"{name} has no prediction for {len(missing)} ids, such as {missing[0]!r}")
        texts = [by_id.get(own, "") for own in rows.ids]
    elif len(texts) < len(rows.ids) or (len(texts) > len(rows.ids) and not is_limited):
        raise ValueError(f"{name} has {len(texts)} predictions for {len(rows.ids)} rows")
    # A tokenised corpus's references have had their spacing restored, so its predictions must too.
    spaced = (
        untokenize(texts[i]) if pair.split == "lines" else texts[i]
        for i, pair in zip(rows.numbers, rows.pairs, strict=True)
    )
    return list(map(one_sentence_a_line, spaced))


def _prediction(row: Row, column: Sequence[str]) -> str:
    """A list holds a summary's sentences. A missing summary counts as an empty one."""
    cell = row.values.get(find_column(row.values, column) or "")
    return "\n".join(map(str, cell)) if isinstance(cell, list) else "" if cell is None else str(cell)


def _id(row: Row) -> str | None:
    value = row.values.get(find_column(row.values, ["id"]) or "")
    return None if value is None else str(value).strip()


def _are_keys(ids: Sequence[str | None]) -> bool:
    """A row that could not be read has no id, and does not spoil the others'."""
    counts = Counter(filter(None, ids))
    return 2 * counts.total() > len(ids) and max(counts.values()) == 1
