import json
import subprocess
import sys

from datasets import Dataset
from samples import PAIRS, ROOT, TINY


def test_the_script_fills_every_table_and_resumes(encoder, tmp_path):
    (tmp_path / "data").mkdir()
    for split in ("train", "validation", "test"):
        Dataset.from_list(PAIRS).to_parquet(tmp_path / "data" / f"{split}.parquet")
    command = [sys.executable, ROOT / "examples" / "paper_tables.py", "--output_dir", tmp_path / "runs", "--jobs", "1"]
    command += ["--news", tmp_path / "data", "--papers", tmp_path / "data", "--abstractor_steps", "2"]
    command += ["--encoder", encoder, "--config", json.dumps(TINY)]
    first, again = (subprocess.run(command, capture_output=True, text=True, check=True).stdout for _ in range(2))
    assert (again.count("\n| select-then-compress "), again.count("\n| top-1  ")) == (3, 4)
    assert "step 0" in first
    assert first.endswith(again)
