import evaluate
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from condense_select.evaluation import ROUGE_METRIC, ROUGE_TYPES, mean_rouge, rouge_scores

WORDS = ["the", "Cats", "cat", "running", "runs", "generously", "dying", "3.5", "it's", "U.S.", ",", "\n"]
texts = st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join)


@given(texts, texts, st.booleans())
def test_scores_equal_googles(prediction, reference, stemming):
    expected = RougeScorer(ROUGE_TYPES, use_stemmer=stemming).score(reference, prediction)
    [scores] = rouge_scores([prediction], [reference], use_stemmer=stemming)
    assert scores == pytest.approx([expected[name].fmeasure for name in ROUGE_TYPES])


def test_it_loads_as_an_evaluate_metric(tmp_path):
    metric = evaluate.load(ROUGE_METRIC, cache_dir=str(tmp_path))
    scores = metric.compute(predictions=["a b c", "x"], references=["a b d", "x"])
    assert scores == pytest.approx({"rouge1": (2 / 3 + 1) / 2, "rouge2": 1 / 4, "rougeLsum": (2 / 3 + 1) / 2})


def test_identical_text_in_another_script_scores_one():
    text = "नेपाल एक सुन्दर देश हो"
    assert mean_rouge([text], [text]) == dict.fromkeys(ROUGE_TYPES, 1.0)
