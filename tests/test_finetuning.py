import csv
import json
import runpy
import subprocess
import sys
import time

import pytest
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from samples import PAIRS, ROOT, long_report
from transformers import pipeline

from condense_select.training import CorpusArguments, finetune, load_corpus

SCRIPT = str(ROOT / "examples" / "finetune.py")


def closing_pair(seed):
    """A kind of document that news does not prepare for: its summary is its last sentence, and no more."""
    text = long_report(9, seed).strip()
    return {"Body": text, "Gist": text.rsplit(". ", 1)[1]}


@pytest.fixture
def pairs_file(tmp_path):
    file = tmp_path / "pairs.jsonl"
    file.write_text("".join(json.dumps(closing_pair(seed)) + "\n" for seed in range(40)))
    return str(file)


def flags(pairs_file, folder):
    return [
        "--train_file",
        pairs_file,
        "--text_column",
        "body",
        "--summary_column",
        "gist",
        "--output_dir",
        str(folder),
    ]


def test_it_learns_a_new_kind_of_summary_and_its_length(pairs_file, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [SCRIPT, *flags(pairs_file, tmp_path / "out"), "--use_cpu"])
    runpy.run_path(SCRIPT, run_name="__main__")
    rouge1 = {line.split()[0]: float(line.split()[1]) for line in capsys.readouterr().out.splitlines()[-3:]}
    assert rouge1["after"] > max(rouge1["lead"], rouge1["before"]) + 20

    unseen = closing_pair(99)
    [result] = pipeline("condense-then-select", model=str(tmp_path / "out"))(unseen["Body"], condense=False)
    assert result["summary_text"] == unseen["Gist"]

    card = ModelCard.load(tmp_path / "out" / "README.md")
    assert "condense-select" in card.data.tags
    assert "pairs.jsonl: 34 for training and 6 for validation" in card.text
    assert f"| rouge1 | {rouge1['after'] / 100:.4f} |" in card.text
    assert str(tmp_path) not in card.content


def test_a_harmful_run_hands_back_the_starting_model(base, corpus, tmp_path):
    scores = finetune(corpus, str(tmp_path), learning_rate=5.0, num_train_epochs=2, use_cpu=True)
    assert scores.after == scores.before
    saved = load_file(tmp_path / "model.safetensors")
    assert all(torch.equal(saved[name], weight) for name, weight in base.model.state_dict().items())


def test_a_csv_as_spreadsheets_save_it_gives_the_clean_files_pairs(tmp_path, caplog):
    (tmp_path / "clean.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in PAIRS))
    rows = [["Our stories"], [], ["ARTICLE ", "Summary"], *map(dict.values, PAIRS), ["", ""], ["No summary yet.", ""]]
    with (tmp_path / "saved.CSV").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    clean, saved = (load_corpus(CorpusArguments(train_file=str(tmp_path / n))) for n in ("clean.jsonl", "saved.CSV"))
    assert [list(rows) for rows in saved.values()] == [list(rows) for rows in clean.values()]
    assert "Left out 1 of 5 rows" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("article,summary\n", "has no rows"),
        ("article,title\nText.,Text\n", "no column named"),
        ("article,summary\nText.,\n", "None of the 1 rows"),
        ("article,summary\nText.,Text.\n", "none for validation"),
    ],
)
def test_an_unusable_corpus_is_refused(tmp_path, content, cause):
    (tmp_path / "pairs.csv").write_text(content)
    with pytest.raises(ValueError, match=cause):
        load_corpus(CorpusArguments(train_file=str(tmp_path / "pairs.csv")))


def test_resuming_never_overwrites_a_folder_that_is_not_a_run(corpus, tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(FileExistsError, match="no run to resume"):
        finetune(corpus, str(tmp_path), resume_from_checkpoint=True)


def test_a_run_killed_while_saving_resumes_to_the_same_weights(pairs_file, tmp_path):
    def command(name):
        schedule = ["--num_train_epochs", "2", "--eval_steps", "4", "--resume_from_checkpoint", "--use_cpu"]
        return [sys.executable, SCRIPT, *flags(pairs_file, tmp_path / name), *schedule]

    subprocess.run(command("unbroken"), check=True, timeout=200)
    killed = subprocess.Popen(command("killed"))
    while not (tmp_path / "killed" / "state-8").exists():
        assert killed.poll() is None
        time.sleep(0.001)
    killed.kill()
    assert killed.wait() < 0
    subprocess.run(command("killed"), check=True, timeout=200)
    for file, load in (("model.safetensors", load_file), ("state-17/pytorch_model.bin", torch.load)):
        resumed, unbroken = (load(tmp_path / name / file) for name in ("killed", "unbroken"))
        assert all(torch.equal(resumed[name], weight) for name, weight in unbroken.items())
