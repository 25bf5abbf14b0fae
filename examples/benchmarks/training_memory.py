"""Measure the memory of labelling a corpus and starting to train, at several times its size. Linux only.

Arrow files are mapped from the disk, and the system drops their pages at will, so only anonymous memory is counted.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from pyarrow import parquet

SCRIPT = Path(__file__).parents[1] / "train_salience.py"


def anonymous_megabytes(process):
    """Pages that forked workers share are counted once."""
    total = 0
    with suppress(psutil.Error, OSError, TypeError):
        for own in [process, *process.children(recursive=True)]:
            total += int(re.search(r"Pss_Anon:\s*(\d+)", Path(f"/proc/{own.pid}/smaps_rollup").read_text())[1]) / 1024
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="Parquet files of training pairs, with the same columns.")
    parser.add_argument("--times", nargs="+", type=int, default=[1, 10])
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    print("| Rows | Peak MB | Cache on disk, GB | CPU minutes |\n" + "|---" * 4 + "|")
    for times in options.times:
        with tempfile.TemporaryDirectory() as scratch:
            data, cache = Path(scratch, "data"), Path(scratch, "cache")
            data.mkdir()
            for number, file in enumerate(options.files * times):
                (data / f"train-{number}.parquet").write_bytes(file.read_bytes())
            flags = ["--dataset_name", data, "--output_dir", Path(scratch, "run"), "--max_steps", 30]
            flags += ["--preprocessing_num_workers", options.workers]
            before, peak = sum(os.times()[2:4]), 0
            child = psutil.Popen(
                [sys.executable, SCRIPT, *map(str, flags)],
                env=os.environ | {"HF_DATASETS_CACHE": str(cache)},
                stdout=sys.stderr,
            )
            while child.poll() is None:
                peak = max(peak, anonymous_megabytes(child))
                time.sleep(0.5)
            if child.returncode:
                raise SystemExit(child.returncode)
            rows = sum(parquet.read_metadata(file).num_rows for file in data.iterdir())
            disk = sum(file.stat().st_size for file in cache.rglob("*")) / 2**30
            print(f"| {rows:,} | {peak:,.0f} | {disk:.1f} | {(sum(os.times()[2:4]) - before) / 60:.1f} |", flush=True)
