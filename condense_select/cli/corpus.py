"""Summarizes a column of a corpus as a stream, in shards that survive a kill.

Process `r` of `n` takes rows `r`, `r + n`, ... and appends one line for each to its own file in `OUTPUT.partial/`. The
number of whole lines there is all the state that resuming needs. The last process to finish interleaves the files.
"""

import argparse
import base64
import json
import math
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from filelock import FileLock, Timeout
from tqdm.auto import tqdm

from ..pipeline import CondenseThenSelectPipeline
from ..readers.tables import Row, read_rows
from .common import complain

_ADDED_COLUMNS = ("summary_text", "summary_sentences", "summary_candidates", "summary_error")


def summarize_corpus(
    arguments: argparse.Namespace, options: dict[str, Any], load: Callable[[torch.device], CondenseThenSelectPipeline]
) -> None:
    output: Path = arguments.output
    if output.suffix.lower() not in (".jsonl", ".ndjson", ".json"):
        raise ValueError(f"{output}: the output is JSON Lines, so its name must end in .jsonl")
    if arguments.batch_size < 1:
        raise ValueError("--batch-size must be at least 1")
    work = output.with_name(output.name + ".partial")
    if output.exists() and not work.exists():
        raise ValueError(f"{output}: exists already. Remove it, or choose another --output.")
    state = PartialState(cpu=arguments.device == "cpu" or not torch.accelerator.is_available())
    rank, processes = state.process_index, state.num_processes
    rows = read_rows(arguments.corpus, [arguments.column], arguments.corpus_config, arguments.corpus_split)
    summarizer = load(state.device)

    work.mkdir(parents=True, exist_ok=True)
    _check_same_job(work, arguments, options, processes)
    state.wait_for_everyone()
    shard = work / f"{rank}.jsonl"
    try:
        with FileLock(work / f"{rank}.lock", timeout=0):
            done = _whole_lines(shard)
            own = islice(rows, rank + done * processes, None, processes)
            bar = tqdm(initial=done, unit=" rows", desc=f"Process {rank}" if processes > 1 else None, position=rank)
            with bar, shard.open("a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                while batch := list(islice(own, arguments.batch_size)):
                    file.writelines(_lines(batch, summarizer, options, arguments))
                    file.flush()
                    bar.update(len(batch))
    except Timeout:
        raise ValueError(f"{output}: another run is writing it") from None
    with FileLock(work / "merge.lock"):
        (work / f"{rank}.done").touch()
        finished = all((work / f"{number}.done").exists() for number in range(processes))
        if finished:
            _merge([work / f"{number}.jsonl" for number in range(processes)], output)
    if finished:
        # One rename retires all the state, so that a kill during the removal cannot leave some of it.
        retired = work.with_name(f"{work.name}-{os.getpid()}")
        work.rename(retired)
        shutil.rmtree(retired)
    state.destroy_process_group()


def _check_same_job(work: Path, arguments: argparse.Namespace, options: dict[str, Any], processes: int) -> None:
    names = ("corpus", "column", "corpus_config", "corpus_split", "model", "json")
    job = {name: getattr(arguments, name) for name in names} | options | {"number of processes": processes}
    if Path(arguments.corpus).is_file():
        status = Path(arguments.corpus).stat()
        job |= {"corpus": str(Path(arguments.corpus).resolve()), "corpus content": [status.st_size, status.st_mtime_ns]}
    with FileLock(work / "merge.lock"):
        record = work / "job.json"
        if record.exists() and any(shard.stat().st_size for shard in work.glob("*.jsonl")):
            before = json.loads(record.read_text())
            if changed := [name for name in job | before if before.get(name) != job.get(name)]:
                raise ValueError(f"{work}: holds an unfinished run with another {changed[0]}. Remove it to start anew.")
        else:
            record.write_text(json.dumps(job))
        for marker in work.glob("*.done"):  # every process reports again, so only the last one merges
            marker.unlink()


def _whole_lines(shard: Path) -> int:
    """Count the lines, and drop a last one that a kill cut short."""
    count = size = 0
    with shard.open("a+b") as file:
        file.seek(0)
        for line in file:
            if line.endswith(b"\n"):
                count, size = count + 1, size + len(line)
        file.truncate(size)
    return count


def _lines(
    batch: list[Row], summarizer: CondenseThenSelectPipeline, options: dict[str, Any], arguments: argparse.Namespace
) -> Iterator[str]:
    results = iter(summarizer([row.text for row in batch if row.problem is None], batch_size=len(batch), **options))
    for row in batch:
        if clash := next((name for name in _ADDED_COLUMNS if name in row.values), None):
            raise ValueError(f"{arguments.corpus}: has a column named {clash}, which the summary would overwrite")
        if row.problem is None:
            result = next(results)
            added = {"summary_text": result.pop("summary_text")}
            if arguments.json:
                added |= {f"summary_{name}": value for name, value in result.items()}
        else:
            complain(f"{arguments.corpus}: {row.place}: {row.problem}")
            added = {"summary_text": None, "summary_error": row.problem}
        yield json.dumps(_plain(row.values) | added, ensure_ascii=False) + "\n"


def _plain(value: Any) -> Any:
    """Turn what Parquet can hold and JSON cannot into what it can."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _merge(shards: list[Path], output: Path) -> None:
    merged = shards[0].with_name("merged")
    with ExitStack() as stack, merged.open("wb") as file:
        for lines in zip_longest(*(stack.enter_context(shard.open("rb")) for shard in shards), fillvalue=b""):
            file.writelines(lines)
    os.replace(merged, output)
