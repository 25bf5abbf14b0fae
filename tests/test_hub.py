"""The client reads its endpoint on import, so each program runs in a process of its own."""

import json
import os
import subprocess
import sys
import threading

import pytest
from huggingface_hub import ModelCard
from loopback_hub import TOKEN, Hub
from samples import ARTICLE, HUB_PAGE, PAIRS, ROOT, blocks

FILES = {"README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}

ROUND_TRIP = """
import sys
from huggingface_hub import upload_file
from transformers import pipeline
from condense_select import *

text = sys.stdin.read()
model = CondenseSelectModel.from_pretrained(sys.argv[1])
expected = [summary.to_dict() for summary in model.summarize(text)]
model.push_to_hub("owner/whole", private=False, tags=["ferries"])
model.abstractor.push_to_hub("first")
model.extractor.save_pretrained("second", push_to_hub=True)

assert pipeline(model="owner/whole", device="cpu")(text) == expected
first = CompressionControllableAbstractor.from_pretrained("owner/first")
stages = first, CandidateExtractor.from_pretrained("owner/second")
assert CondenseSelectModel.from_stages(*stages).summarize(text) == model.summarize(text)
assert CandidateExtractor.from_pretrained("owner/whole").pointer.stop.equal(model.extractor.pointer.stop)

card = b"---\\nlicense: mit\\n---\\nMy own words."
upload_file(path_or_fileobj=card, path_in_repo="README.md", repo_id="owner/first")
pipeline(model="owner/whole").push_to_hub("owner/again")
model.abstractor.push_to_hub("first")
"""


@pytest.fixture
def hub():
    with Hub() as server:
        thread = threading.Thread(target=server.serve_forever)
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def python(hub, tmp_path):
    def run(*arguments, token=TOKEN):
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home"), "HF_TOKEN": token, "NO_PROXY": "*"}
        environment = (
            os.environ | settings | {"HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        )
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(
            command, input=ARTICLE, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", timeout=200
        )

    return run


def test_the_composite_and_each_stage_make_the_round_trip(hub, python, make_model, tmp_path):
    make_model(contextual=True).save_pretrained(tmp_path / "start")
    done = python("-c", ROUND_TRIP, tmp_path / "start")
    assert done.returncode == 0, done.stderr

    assert {repo: set(files) for repo, files in hub.files.items()} == {
        f"owner/{name}": FILES for name in ("whole", "first", "second", "again")
    }
    assert hub.private == {"owner/first", "owner/second", "owner/again"}
    assert not any(str(tmp_path.parent).encode() in data for files in hub.files.values() for data in files.values())
    whole, first = (ModelCard(hub.files[repo]["README.md"].decode()) for repo in ("owner/whole", "owner/first"))
    assert (whole.data.pipeline_tag, whole.data.tags[-1]) == ("condense-then-select", "ferries")
    assert (first.data.pipeline_tag, first.data.license, first.text.strip()) == (None, "mit", "My own words.")


def test_fine_tuning_uploads_the_model_and_its_card_and_nothing_else(hub, python, tmp_path):
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, PAIRS)))
    command = [ROOT / "examples/finetune.py", "--train_file", "pairs.jsonl", "--output_dir", "mine", "--push_to_hub"]
    refused = python(*command, token="hf_wrong")
    assert refused.returncode == 1
    assert "401" in refused.stderr
    assert not (tmp_path / "mine").exists()  # it failed before training

    done = python(*command, "--max_steps", 2)
    assert done.returncode == 0, done.stderr
    assert (set(hub.files["owner/mine"]), hub.private) == (FILES, {"owner/mine"})
    assert b"pairs.jsonl: 3 for training" in hub.files["owner/mine"]["README.md"]


def test_the_example_in_the_docs(hub, python, make_model, tmp_path):
    make_model().save_pretrained(tmp_path / "mine")
    done = python("-c", *blocks(HUB_PAGE, "python"))
    assert done.returncode == 0, done.stderr
    assert set(hub.files) - hub.private == {"owner/name"}
