import pytest
import torch
from samples import ARTICLE, TINY
from transformers import pipeline

import condense_select
from condense_select import CandidateExtractor, CompressionControllableAbstractor
from condense_select.baselines import SYSTEMS
from condense_select.baselines.training import train_system
from condense_select.training import (
    ActorCritic,
    DenseSupervision,
    ExtractionLikelihood,
    RewritingLikelihood,
    TrainingArguments,
    finetune,
    train,
)

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

SALIENCE = {"extractor_encoder": "salience", "extractor_selector": "coverage"}


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("name", ["base", "rewrite"])
def test_summaries_come_from_the_sentences_that_the_cpu_picks(name, dtype, request):
    summarize = pipeline("condense-then-select", model=condense_select.checkpoint(name), device="cuda", dtype=dtype)
    assert summarize.model.device.type == "cuda"
    on_gpu, on_cpu = (
        {own["index"] for own in run(ARTICLE)[0]["sentences"]} for run in (summarize, request.getfixturevalue(name))
    )
    assert len(on_gpu & on_cpu) >= len(on_cpu) - 1  # rounding may change one close choice


@pytest.mark.parametrize("precision", ["no", "bf16", "fp16"])
def test_every_objective_trains(make_model, make_stage, corpus, tmp_path, precision):
    objectives = {
        "rewriting": RewritingLikelihood(make_stage(CompressionControllableAbstractor)),
        "ml": ExtractionLikelihood(make_model(contextual=True)),
        "rl": ActorCritic(make_model()),
        "rl-salience": ActorCritic(make_model("deletion", extractor_encoder="salience")),
        "salience": DenseSupervision(make_stage(CandidateExtractor, **SALIENCE)),
    }
    settings = {"max_steps": 12, "per_device_train_batch_size": 2, "gradient_accumulation_steps": 2}
    for name, objective in objectives.items():
        before = torch.cat([weight.detach().flatten() for weight in objective.parameters()])
        train(objective, corpus, TrainingArguments(str(tmp_path / name), mixed_precision=precision, **settings))
        after = torch.cat([weight.detach().flatten() for weight in objective.parameters()])
        assert after.is_cuda and after.isfinite().all() and not torch.equal(after.cpu(), before), name


def test_a_run_resumes_with_every_weight(make_model, corpus, tmp_path):
    trained, resumed = (ExtractionLikelihood(make_model()) for _ in range(2))
    for objective in (trained, resumed):
        train(objective, corpus, TrainingArguments(str(tmp_path), resume_from_checkpoint=True, max_steps=3))
    assert all(torch.equal(weight, resumed.state_dict()[name]) for name, weight in trained.state_dict().items())


def test_fine_tuning(corpus, tmp_path):
    scores = finetune(corpus, str(tmp_path), num_train_epochs=20)
    assert scores.after["rouge"] > scores.before["rouge"]


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_baseline_trains_and_runs(name, encoder, corpus, tmp_path):
    train_system(name, corpus, str(tmp_path), encoder=encoder, config=TINY, max_steps=10, eval_steps=10)
    assert pipeline("condense-then-select", model=str(tmp_path), device="cuda")(ARTICLE)[0]["sentences"]
