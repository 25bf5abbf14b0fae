import evaluate
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from condense_select.evaluation import PYRAMID_METRIC, EntailmentJudge, pyramid_score


def test_the_original_form_compares_with_as_many_of_the_heaviest_units():
    assert pyramid_score([0, 1, 0, 1], [4, 3, 2, 1], "original") == (3 + 1) / (4 + 3)
    assert pyramid_score([0, 1, 0, 1], [4, 3, 2, 1], "original", unmatched=1) == (3 + 1) / (4 + 3 + 2)
    assert pyramid_score([0, 0], [2, 1], "original") == 0


def test_the_modified_form_compares_with_the_mean_references_units():
    assert pyramid_score([1, 0, 1, 0]) == 0.5
    assert pyramid_score([0, 1, 0, 1], [4, 3, 2, 1]) == (3 + 1) / (4 + 3 + 2)
    assert pyramid_score([0, 1, 0, 1], [4, 3, 2, 1], num_references=5) == (3 + 1) / (4 + 3)


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 4)), min_size=1))
def test_no_summary_beats_the_ideal_of_its_size(units):
    assert 0 <= pyramid_score(*zip(*units, strict=True), form="original") <= 1 + 1e-9


@pytest.mark.parametrize(("labels", "weights"), [([], None), ([1], [1, 2]), ([2], None), ([1], [0])])
def test_bad_labels_are_refused(labels, weights):
    with pytest.raises(ValueError, match=r"[Ll]abel"):
        pyramid_score(labels, weights)


@pytest.fixture(scope="module")
def judge(encoder, tmp_path_factory):
    """A tiny real classifier, trained to say that a summary entails anything if it has the word "ferry"."""
    folder, tokenizer = tmp_path_factory.mktemp("judge"), AutoTokenizer.from_pretrained(encoder)
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(encoder, id2label={0: "neutral", 1: "ENTAILMENT"}).eval()
    summaries = [
        "bay " * before + word + " bay" * after
        for before in range(0, 28, 4)
        for after in (0, 30)
        for word in ("ferry", "bay")
    ]
    inputs = tokenizer(summaries, ["boats"] * len(summaries), padding=True, return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(120):
        optimizer.zero_grad()
        model(**inputs, labels=torch.tensor(["ferry" in own for own in summaries]).long()).loss.backward()
        optimizer.step()
    model.save_pretrained(folder), tokenizer.save_pretrained(folder)
    return str(folder)


def test_the_judge_finds_the_evidence_anywhere_in_a_long_summary(judge):
    summaries = ["Bay bay\n" * 70 + "ferry boats\n" + "Bay bay\n" * 70, "bay " * 141, "", "ferry gulls\nbay boats"]
    labels = EntailmentJudge(judge)(summaries, [["boats"], ["boats"], ["boats"], ["boats", "bay boats gulls"]])
    assert [[round(label) for label in own] for own in labels] == [[1], [0], [0], [0, 1]]


def test_a_model_of_another_kind_is_refused(encoder):
    with pytest.raises(ValueError, match="no entailment model"):
        EntailmentJudge(encoder)


def test_it_loads_as_an_evaluate_metric(judge, tmp_path):
    metric = evaluate.load(PYRAMID_METRIC, cache_dir=str(tmp_path))
    inputs = {"predictions": ["ferry", "bay"], "references": [["boats", "boats"], ["boats"]]}
    given_labels = metric.compute(**inputs, labels=[[0, 1], [1]], weights=[[2, 1], [1]])
    assert given_labels == {"pyramid": pytest.approx(2 / 3), "scores": [1 / 3, 1]}
    assert metric.compute(**inputs, judge=judge)["scores"] == pytest.approx([1, 0], abs=0.1)
