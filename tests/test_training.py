import json
import runpy
import subprocess
import sys

import pytest
import torch
from datasets import Dataset, concatenate_datasets
from samples import ARTICLE, PAIRS, ROOT, TINY
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import pipeline

from condense_select import CandidateExtractor, CondenseSelectModel, SpanDeletionAbstractor
from condense_select.extractor.features import Inputs, Terms
from condense_select.text.document import Document
from condense_select.training import (
    ActorCritic,
    CorpusArguments,
    DenseSupervision,
    ExtractionLikelihood,
    SafeSpanLikelihood,
    TrainingArguments,
    load_corpus,
    prepare_pairs,
    train,
)

ARTICLES = [pair["article"] for pair in PAIRS]
SOURCES = [[1, 3], [0, 2], [2, 3], [0, 3]]  # the sentences that each summary comes from


def arguments(folder, epochs, **changes):
    settings = {"num_train_epochs": epochs, "per_device_train_batch_size": 4, "learning_rate": 0.01, "use_cpu": True}
    return TrainingArguments(str(folder), **settings | changes)


def selected(summarize, **options):
    return [[sentence["index"] for sentence in result["sentences"]] for result in summarize(ARTICLES, **options)]


@pytest.mark.parametrize("contextual", [False, True])
def test_the_pointer_network_overfits_with_its_word_vectors_frozen(make_model, corpus, tmp_path, contextual):
    model = make_model(contextual=contextual)
    embeddings = model.extractor.encoder.embeddings
    frozen = {k: v.clone() for k, v in embeddings.state_dict().items() if not k.startswith("projection")}
    train(ExtractionLikelihood(model), corpus, arguments(tmp_path, 80))
    assert selected(pipeline("condense-then-select", model=str(tmp_path))) == SOURCES
    assert all(torch.equal(weight, embeddings.state_dict()[name]) for name, weight in frozen.items())


def test_reinforcement_learns_what_to_select_and_when_to_stop(make_model, corpus, tmp_path):
    history = train(ActorCritic(make_model(), episodes=8), corpus, arguments(tmp_path, 150, eval_steps=30))
    assert max(figures["rouge"] for figures in history) > history[0]["rouge"] + 0.2
    assert selected(pipeline("condense-then-select", model=str(tmp_path)), condense=False) == SOURCES


def test_the_salience_encoder_overfits(make_stage, corpus, tmp_path):
    fields = {"extractor_encoder": "salience", "extractor_selector": "coverage"}
    objective = DenseSupervision(make_stage(CandidateExtractor, **fields))
    train(
        objective,
        corpus,
        arguments(tmp_path, 50, optim="muon", lr_scheduler_type="linear", learning_rate=0.03, dataloader_num_workers=1),
    )
    model = CondenseSelectModel.from_stages(
        make_stage(SpanDeletionAbstractor), CandidateExtractor.from_pretrained(tmp_path)
    )
    assert selected(pipeline("condense-then-select", model=model)) == SOURCES


def test_texts_in_one_batch_are_read_as_each_alone(make_stage):
    encoder = make_stage(CandidateExtractor, extractor_encoder="salience").encoder
    documents = map(Document.from_text, [ARTICLES[0], "Yes.", ARTICLE])
    texts = [Terms.of(document.words, document.bounds) for document in documents]
    alone = [encoder(Inputs.of([text])) for text in texts]
    for together, *each in zip(encoder(Inputs.of(texts)), *alone, strict=True):
        assert torch.allclose(together, torch.cat(each), atol=1e-4)


def test_accumulated_batches_make_the_update_of_one_large_batch(make_stage, corpus, tmp_path):
    def gradients(name, size, **changes):
        objective, seen = DenseSupervision(make_stage(CandidateExtractor, extractor_encoder="salience")), []
        objective.train = lambda mode=True: objective  # no dropout
        objective.model.encoder.norm.weight.register_hook(seen.append)
        settings = {"per_device_train_batch_size": size, "mixed_precision": "no"}
        train(objective, corpus, arguments(tmp_path / name, 1, **settings, **changes))
        return sum(seen)

    assert torch.allclose(gradients("one", 4), gradients("four", 1, gradient_accumulation_steps=4), atol=1e-5)


def test_a_tracker_gets_the_figures_and_a_missing_one_is_named(make_model, corpus, tmp_path):
    history = train(ExtractionLikelihood(make_model()), corpus, arguments(tmp_path, 10, report_to="tensorboard"))
    events = EventAccumulator(str(tmp_path / "condense-select")).Reload()
    assert [event.value for event in events.Scalars("eval/rouge")] == pytest.approx([own["rouge"] for own in history])
    assert [event.step for event in events.Scalars("train/loss")] == [10]
    with pytest.raises(ValueError, match="swanlab, which is not installed"):
        train(ExtractionLikelihood(make_model()), corpus, arguments(tmp_path / "other", 1, report_to=["swanlab"]))


def test_resuming_takes_a_truth_value_or_the_runs_folder(tmp_path):
    def resumes(value):
        return TrainingArguments(str(tmp_path), resume_from_checkpoint=value).resumes

    assert all(map(resumes, [True, "true", str(tmp_path), tmp_path / "state-10"]))
    assert not any(map(resumes, [None, False, "False"]))
    with pytest.raises(ValueError, match="output_dir must be elsewhere"):
        resumes("elsewhere")


def test_a_documents_references_all_go_to_one_split(tmp_path):
    rows = [{"text": pair["article"], "summaries": [*pair["summary"].splitlines(), ""]} for pair in PAIRS]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    splits = load_corpus(CorpusArguments(train_file=str(tmp_path / "pairs.jsonl")))
    assert (len(splits["train"]), len(splits["validation"])) == (6, 2)
    assert set(splits["train"]["text"]).isdisjoint(splits["validation"]["text"])


def test_workers_prepare_the_same_candidates(make_model, corpus):
    objective, pairs = ExtractionLikelihood(make_model("deletion")), concatenate_datasets([corpus["train"]] * 33)
    assert objective.prepare(pairs, 2)[:] == objective.prepare(pairs, None)[:]


def test_the_span_scorer_overfits(make_stage):
    abstractor = make_stage(SpanDeletionAbstractor)
    rows = [
        {"words": "the choir , a group , won the prize on sunday .", "firsts": [2, 9], "lasts": [5, 10]},
        {"words": "farmers lost their harvest .", "firsts": [], "lasts": []},
    ]
    objective, optimizer = SafeSpanLikelihood(abstractor, "unused"), torch.optim.Adam(abstractor.parameters(), 0.02)
    for _ in range(80):
        optimizer.zero_grad()
        objective(rows).backward()
        optimizer.step()
    assert abstractor.eval().grammatical_spans([row["words"].split() for row in rows]) == [[(2, 6), (9, 11)], []]


def test_the_best_checkpoint_is_kept_and_a_plateau_ends_the_run(make_model, corpus, tmp_path):
    model = make_model()
    before = model.extractor.pointer.stop.clone()
    objective = ActorCritic(model)
    scores = iter([0.5, 0.4, 0.3, 0.9])
    objective.validate = lambda rows: {"rouge": next(scores)}
    history = train(objective, corpus, arguments(tmp_path, 10, eval_steps=1, early_stopping_patience=2))
    assert [figures["step"] for figures in history] == [0, 1, 2]
    assert json.loads((tmp_path / "progress.json").read_text())["halvings"] == 2
    assert not torch.equal(model.extractor.pointer.stop, before)
    assert torch.equal(CondenseSelectModel.from_pretrained(tmp_path).extractor.pointer.stop, before)


def test_a_resumed_run_ends_with_the_same_weights(make_model, corpus, tmp_path):
    def run(folder, crash_at=None):
        objective, calls = ActorCritic(make_model()), []

        def count(*_):
            calls.append(1)
            if len(calls) == crash_at:
                raise KeyboardInterrupt

        objective.register_forward_pre_hook(count)
        changes = {"eval_steps": 3, "per_device_train_batch_size": 1, "gradient_accumulation_steps": 2}
        train(objective, corpus, arguments(folder, 4, resume_from_checkpoint=True, **changes))
        return objective.state_dict(), len(calls)

    unbroken, batches = run(tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "broken", crash_at=10)
    resumed, remaining = run(tmp_path / "broken")
    assert (batches, remaining) == (16, 10)
    assert all(torch.equal(unbroken[name], resumed[name]) for name in unbroken)


def test_an_output_folder_in_use_is_refused(make_model, corpus, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(FileExistsError, match="not empty"):
        train(ExtractionLikelihood(make_model()), corpus, arguments(tmp_path, 1))


def accelerate(config, *flags):
    file = ROOT / "examples" / "accelerate" / config
    return [
        "accelerate.commands.launch",
        "--config_file",
        file,
        "--num_processes=2",
        "--main_process_port=29632",
        *flags,
    ]


LAUNCHERS = {
    "torchrun": [["torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1", "--master_port=29631"]],
    "two machines": [
        accelerate("several_machines.yaml", "--main_process_ip=127.0.0.1", f"--machine_rank={rank}") for rank in (0, 1)
    ],
}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_two_processes_keep_equal_weights(make_model, tmp_path, launcher):
    make_model().save_pretrained(tmp_path / "start")
    script = [ROOT / "tests/two_processes.py", tmp_path]
    running = [subprocess.Popen([sys.executable, "-m", *command, *script]) for command in LAUNCHERS[launcher]]
    try:
        assert not any(process.wait(200) for process in running)
    finally:
        for process in running:
            process.terminate()

    before = CondenseSelectModel.from_pretrained(tmp_path / "start").extractor.pointer.attention.keys.weight
    for stage in ("ml", "rl"):
        first, second = (torch.load(tmp_path / f"{stage}-{rank}.pt") for rank in (0, 1))
        assert all(torch.equal(first[name], second[name]) for name in first)
        after = first["model.extractor.pointer.attention.keys.weight"]
        assert not torch.equal(after, before)
        before = after


def test_a_tokenised_corpus_reads_like_raw_text():
    article = "-lrb- ap -rrb- -- jo 's 9 - year - old did n't win `` gold '' .\nit cost $ 5 , she said ."
    [row] = prepare_pairs(Dataset.from_list([{"Article": article, "Summary": "jo lost . it cost $ 5 ."}]))
    assert row == {
        "text": "(ap) -- jo's 9-year-old didn't win \"gold\".\nit cost $5, she said.",
        "split": "lines",
        "summary": "jo lost.\nit cost $5.",
    }


@pytest.fixture
def corpus_file(tmp_path):
    file = tmp_path / "pairs.jsonl"
    file.write_text("".join(json.dumps(pair) + "\n" for pair in [*PAIRS, *PAIRS, {"article": "", "summary": "x"}]))
    return str(file)


def test_a_missing_column_is_named(corpus_file):
    with pytest.raises(ValueError, match=r"no column named 'body'.*article"):
        load_corpus(CorpusArguments(train_file=corpus_file, text_column="body"))


def test_the_scripts_train_a_model_together(encoder, corpus_file, tmp_path, monkeypatch):
    def run(script, output, *flags):
        common = ["--train_file", corpus_file, "--output_dir", str(tmp_path / output), "--num_train_epochs", "1"]
        monkeypatch.setattr(sys, "argv", [script, *common, "--use_cpu", *map(str, flags)])
        runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")

    new = ["--encoder", encoder, "--config", json.dumps(TINY)]
    run("train_abstractor.py", "abstractor", *new)
    run("train_extractor.py", "ml", "--abstractor", tmp_path / "abstractor", *new)
    run("train_reinforce.py", "rl", "--model_name_or_path", tmp_path / "ml")
    run("train_salience.py", "salience", *new)

    stages = ["--abstractor", tmp_path / "abstractor", "--extractor", tmp_path / "salience"]
    config = json.dumps({"extractor_selector": "pointer"})
    monkeypatch.setattr(
        sys, "argv", ["", *map(str, stages), "--config", config, "--output_dir", str(tmp_path / "both")]
    )
    runpy.run_path(str(ROOT / "examples" / "assemble.py"), run_name="__main__")
    run("train_reinforce.py", "dense", "--model_name_or_path", tmp_path / "both")

    for name in ("rl", "dense"):
        summarize = pipeline("condense-then-select", model=str(tmp_path / name))
        assert all(selected(summarize))
