import runpy
import sys

import dill
import numpy as np
import pytest
import torch
from datasets import Dataset, DatasetDict
from samples import PAIRS, ROOT
from transformers import AutoTokenizer, BartConfig, BartModel

from condense_select import CandidateExtractor, CondenseSelectModel, SpanDeletionAbstractor
from condense_select.precision import has_fast_int8
from condense_select.text.document import Document
from condense_select.training import Distillation, TeacherSupervision, TrainingArguments, prepare_pairs, train
from condense_select.training.teacher.summarizer_states import Int8Linear, SummarizerStates

SOURCES = [[1, 3], [0, 2], [2, 3], [0, 3]]  # the sentences that each summary comes from
SALIENCE = {"extractor_encoder": "salience", "extractor_selector": "coverage"}


@pytest.fixture(scope="module")
def summarizer(encoder, tmp_path_factory):
    """The folder of a tiny real BART."""
    folder, tokenizer = tmp_path_factory.mktemp("summarizer"), AutoTokenizer.from_pretrained(encoder)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    torch.manual_seed(0)
    config = BartConfig(vocab_size=len(tokenizer), d_model=32, max_position_embeddings=64, **sizes)
    BartModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def arguments(folder, **changes):
    settings = {"num_train_epochs": 50, "per_device_train_batch_size": 4, "lr_scheduler_type": "linear"}
    return TrainingArguments(str(folder), use_cpu=True, **settings | changes)


def test_a_student_learns_the_sources_through_its_teacher_alone(make_stage, summarizer, corpus, tmp_path):
    teacher = TeacherSupervision(make_stage(CandidateExtractor, **SALIENCE), summarizer)
    draft = {name: weight.clone() for name, weight in teacher.model.state_dict().items()}
    history = train(teacher, corpus, arguments(tmp_path / "teacher", learning_rate=3e-3))
    assert history[-1]["loss"] < history[0]["loss"] / 4
    assert all(torch.equal(weight, draft[name]) for name, weight in teacher.model.state_dict().items())

    # Neither the references that the teacher is given now, nor those of the student, hold the answer.
    taught = teacher.teach(corpus["train"].map(lambda _: {"summary": "Seven gulls barked at the moon all night long."}))
    unrelated = prepare_pairs(Dataset.from_list([{"article": "Gulls barked. Dogs flew.", "summary": "Dogs flew."}]))
    student = Distillation(make_stage(CandidateExtractor, **SALIENCE), taught, repeats=2)
    rows = DatasetDict(train=unrelated, validation=corpus["validation"])
    train(student, rows, arguments(tmp_path / "student", num_train_epochs=25, optim="muon", learning_rate=0.03))

    extractor = CandidateExtractor.from_pretrained(tmp_path / "student")
    model = CondenseSelectModel.from_stages(make_stage(SpanDeletionAbstractor), extractor)
    summaries = model.summarize([pair["article"] for pair in PAIRS], num_sentences=2)
    assert [[sentence.index for sentence in summary.sentences] for summary in summaries] == SOURCES


def test_the_scripts_run_one_after_the_other(make_stage, summarizer, tmp_path, monkeypatch):
    make_stage(CandidateExtractor, **SALIENCE).save_pretrained(tmp_path / "draft")
    book = {"article": "The ferry left the old harbour. " * 1500, "summary": "The ferry left."}
    Dataset.from_list([*PAIRS, book]).to_json(tmp_path / "pairs.jsonl")
    monkeypatch.chdir(tmp_path)
    for script, flags in {
        "train_teacher.py": f"--draft draft --summarizer {summarizer} --output_dir teacher",
        "distil_salience.py": "--model_name_or_path draft --teacher teacher --output_dir student",
    }.items():
        flags += " --train_file pairs.jsonl --validation_file pairs.jsonl --max_steps 2 --use_cpu"
        monkeypatch.setattr(sys, "argv", [script, *flags.split(), "--per_device_train_batch_size", "2"])
        runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")
    assert len(Dataset.load_from_disk("teacher/labels")) == len(PAIRS)  # the book is too long to be taught
    assert CandidateExtractor.from_pretrained("student").reads_first


def test_a_summarizer_that_has_run_can_go_to_labelling_workers(summarizer):
    states, document = SummarizerStates(summarizer), Document.from_text("The ferry left.")
    expected = states(document, [0])
    assert np.array_equal(dill.loads(dill.dumps(states))(document, [0]), expected)


def test_each_word_gets_the_mean_of_its_pieces_and_words_past_the_limit_get_zeros(summarizer):
    states = SummarizerStates(summarizer)
    document = Document.from_text("Skip this one. The zq ferry. " + "The ferry left. " * 30)
    vectors = states(document, [1])
    pieces = states.encoder(**states.tokenizer(" The zq ferry.", return_tensors="pt")).last_hidden_state[0].detach()
    assert np.allclose(vectors, torch.stack([pieces[1], pieces[2:4].mean(0), pieces[4], pieces[5]]), atol=0.05)
    everything = states(document, range(document.num_sentences))
    assert len(everything) == len(document.words)
    assert everything[0].any()
    assert not everything[-1].any()


@pytest.mark.skipif(not has_fast_int8(), reason="needs x86")
def test_eight_bits_come_close_to_the_product():
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(64, 32), torch.randn(2, 20, 64) * torch.logspace(-2, 2, 20)[:, None]
    errors = (Int8Linear(linear)(inputs) - linear(inputs)).norm(dim=-1) / linear(inputs).norm(dim=-1)
    assert errors.max() < 0.02
