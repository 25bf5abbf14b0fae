"""Streams the rows of a corpus, in constant memory. A bad row is reported in its place, with all that it held."""

import csv
import json
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..text.document import MAX_CHARACTERS

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_ROWS_TO_FIND_COLUMN = 100
_UNDECODED = re.compile("[\udc80-\udcff]")

Record = tuple[str, dict[str, Any], str | None]  # where it is, its values, and what is wrong with it


class Row(NamedTuple):
    place: str  # such as "line 7"
    values: dict[str, Any]
    text: str
    problem: str | None


def read_rows(
    name: str,
    column: Sequence[str],
    config: str | None = None,
    split: str | None = None,
    usual_split: str | None = None,
    is_text: bool = True,
) -> Iterator[Row]:
    """Open a file, a folder or a hub data set. A missing file or column raises here, before any row is used.

    Args:
        column: The names that the column of text may have, the likeliest first.
        usual_split: The split to take if none is named and there are several.
        is_text: Whether a row whose cell is not text is a bad row.
    """
    suffix = Path(name).suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json"):
        records = _json_lines(name)
    elif suffix in (".csv", ".tsv"):
        records = _csv(name, column)
    elif suffix == ".parquet":
        records = _parquet(name)
    elif Path(name).is_file():
        raise ValueError(f"{name}: a corpus file must end in .jsonl, .csv, .tsv or .parquet")
    else:
        records = _data_set(name, config, split, usual_split)
    try:
        opening = list(islice(records, _ROWS_TO_FIND_COLUMN))
    except OSError as error:
        raise ValueError(f"{name}: {error.strerror or error}") from error
    readable = [values for _, values, problem in opening if not problem]
    if not readable:
        raise ValueError(f"{name}: " + (f"{opening[0][0]}: {opening[0][2]}" if opening else "has no rows"))
    require_column(dict.fromkeys(chain(*readable)), column, name)
    if not is_text:
        return (Row(place, values, "", problem) for place, values, problem in chain(opening, records))
    return (_row(*record, column) for record in chain(opening, records))


def find_column(names: Collection[str], wanted: Sequence[str]) -> str | None:
    """Return the first wanted name that is there, in whatever letter case and spacing."""
    loosely = {name.strip().casefold(): name for name in names}
    found = (own if own in names else loosely.get(own.strip().casefold()) for own in wanted)
    return next(filter(None, found), None)


def require_column(names: Collection[str], wanted: Sequence[str], corpus: str = "The corpus") -> str:
    if column := find_column(names, wanted):
        return column
    raise ValueError(f"{corpus} has no column named {_either(wanted)}. It has {list(names)}.")


def _either(names: Sequence[str]) -> str:
    return " or ".join(map(repr, names))


def _row(place: str, values: dict[str, Any], problem: str | None, column: Sequence[str]) -> Row:
    key = find_column(values, column)
    text = None if key is None else values[key]
    if problem is None:
        if text is None:
            problem = f"{key or column[0]} is missing"
        elif not isinstance(text, str):
            problem = f"{key or column[0]} is {type(text).__name__}, not text"
        elif len(text) > MAX_CHARACTERS:
            problem = f"{key or column[0]} is over the limit of {MAX_CHARACTERS:,} characters"
    return Row(place, values, text if isinstance(text, str) else "", problem)


def _open(name: str) -> TextIO:
    # Bytes that are not UTF-8 spoil only their own row.
    return open(name, encoding="utf-8-sig", errors="surrogateescape", newline="")


def _encoding_problem(text: str) -> str | None:
    return "is not UTF-8 text. Save the file as UTF-8." if "\0" in text or _UNDECODED.search(text) else None


def _json_lines(name: str) -> Iterator[Record]:
    with _open(name) as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            values, problem = None, _encoding_problem(line)
            try:
                values = json.loads(line)
            except (ValueError, RecursionError):
                problem = problem or "is not valid JSON. JSON Lines has one whole object on each line."
            if not isinstance(values, dict):
                values, problem = {"unparsed": line.rstrip("\r\n")}, problem or "is not a JSON object"
            yield f"line {number}", values, problem


def _csv(name: str, column: Sequence[str]) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CHARACTERS))
    with _open(name) as file:
        above = list(islice(file, _ROWS_ABOVE_HEADER))
        # The header is the row that names the column. That passes over titles, and settles the separator too.
        headers = [
            (number, delimiter, cells)
            for number, line in enumerate(above)
            for delimiter in _DELIMITERS
            if find_column(cells := next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []), column)
        ]
        if not headers:
            first = "".join(above).strip()
            cause = _encoding_problem(first) or f"has no column named {_either(column)}. It starts with {first[:60]!r}."
            raise ValueError(f"{name}: {cause}")
        skipped, delimiter, cells = max(headers, key=lambda header: sum(map(bool, header[2])))
        names = [cell.strip() for cell in cells]
        if repeated := [own for own in names if own and names.count(own) > 1]:
            raise ValueError(f"{name}: has two columns named {repeated[0]!r}")

        for line, cells, is_whole in _csv_rows(chain(above[skipped + 1 :], file), delimiter, skipped + 2):
            if not "".join(cells).strip() or [cell.strip() for cell in cells] == names:
                continue
            problem = _encoding_problem("".join(cells))
            if not is_whole:
                problem = "has a stray quotation mark. Quote the whole cell, and double the marks inside it."
            elif "".join(cells[len(names) :]).strip():
                problem = f"has {len(cells)} cells, and the header {len(names)}. Quote text that has a {delimiter!r}."
            labelled = enumerate(zip(chain(names, repeat("")), cells, strict=False), 1)
            yield f"line {line}", {own or f"column_{i}": cell for i, (own, cell) in labelled if own or cell}, problem


def _csv_rows(lines: Iterator[str], delimiter: str, number: int) -> Iterator[tuple[int, list[str], bool]]:
    """Yield each row's line number and cells, and whether its quoting is sound.

    A quotation mark that never closes would swallow the rows after it, so those are read again.
    """
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True))
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            yield number, taken[0].rstrip("\r\n").split(delimiter), False
        else:
            yield number, cells, True
        number += len(taken)
        taken.clear()


def _parquet(name: str) -> Iterator[Record]:
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(name, buffer_size=1 << 20, pre_buffer=False)
        rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(64, use_threads=False))
        yield from _numbered(rows)
    except ArrowException as error:
        raise ValueError(f"{name}: {error}") from error


def _data_set(name: str, config: str | None, split: str | None, usual_split: str | None) -> Iterator[Record]:
    from datasets import load_dataset

    splits = load_dataset(name, config, streaming=True)
    if split is None:
        split = next(iter(splits)) if len(splits) == 1 else usual_split
    if split not in splits:
        flag = "--data-split" if usual_split else "--corpus-split"
        raise ValueError(f"{name}: choose one of its splits, {list(splits)}, with {flag}")
    yield from _numbered(splits[split].decode(False) if splits[split].features else splits[split])


def _numbered(rows: Iterable[dict[str, Any]]) -> Iterator[Record]:
    return ((f"row {number}", values, None) for number, values in enumerate(rows, 1))
