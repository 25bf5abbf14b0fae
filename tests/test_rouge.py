import evaluate
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from condense_select.evaluation import ROUGE_METRIC, ROUGE_TYPES, mean_rouge, rouge_measures, rouge_scores
from condense_select.evaluation.comparison import Outputs, compare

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


def test_su4_counts_pairs_up_to_four_apart_and_single_words():
    # "a b" has the pair and, as in the Perl script, its first word. The long text has 20 pairs and 6 words.
    [[near], [far]] = rouge_measures(["a b", "a b"], ["a w x y z b c", "a v w x y z b"], ["rougeSU4"])
    assert near[:2] == pytest.approx([1, 2 / 26])
    assert far[:2] == pytest.approx([1 / 2, 1 / 26])


@given(texts, texts, st.sampled_from(["average", "best"]))
def test_a_repeated_reference_changes_nothing(prediction, reference, rule):
    types = ["rouge1", "rouge3", "rougeL", "rougeLsum", "rougeSU4"]
    twice = rouge_measures([prediction], [[reference, reference]], types, multi_reference=rule)
    assert twice == pytest.approx(rouge_measures([prediction], [reference], types))


def test_average_pools_the_references_and_best_takes_the_highest_recall():
    references = [["a b", "a b c x y z"]]
    assert rouge_measures(["a b c"], references, ["rouge2"])[0, 0, :2] == pytest.approx([3 / 4, 3 / 6])
    assert rouge_measures(["a b c"], references, ["rouge2"], multi_reference="best")[0, 0, :2] == pytest.approx(
        [1 / 2, 1]
    )


def test_the_metric_takes_options_and_any_mix_of_references(tmp_path):
    metric = evaluate.load(ROUGE_METRIC, cache_dir=str(tmp_path))
    metric.add(prediction="a b c", reference="a b")
    options = {"rouge_types": ["rougeSU4"], "measure": "recall", "multi_reference": "best"}
    assert metric.compute(predictions=["x y", "p q"], references=["x y", ["z", "p q"]], **options) == {"rougeSU4": 1}


@pytest.mark.parametrize("text", ["铁路将于明年重新开放", "Железная дорога снова откроется", "ทางรถไฟจะเปิดอีกครั้ง"])
def test_other_scripts_score_in_every_type(text):
    assert (rouge_scores([text[:-1]], [text], ["rouge1", "rouge2", "rougeL", "rougeSU4"]) > 0.4).all()


def test_intervals_are_seeded_and_the_test_is_paired():
    random = np.random.default_rng(0)
    words = [f"w{number}" for number in range(40)]
    held = random.integers(1, 38, 200)

    def holding(counts):
        return Outputs([" ".join(words[:count]) for count in counts])

    systems = {"first": holding(held), "one more": holding(held + 1), "shuffled": holding(random.permutation(held))}
    first, better, equal = figures = compare(systems, [" ".join(words)] * 200, measure="recall")
    low, high = first["intervals"]["rouge1"]
    assert high - low == pytest.approx(2 * 1.96 * (held / 40).std() / 200**0.5, rel=0.1)
    assert low < better["rouge1"] < high  # the intervals overlap, and yet it wins on every document
    assert better["p_values"]["rouge1"] < 0.001
    assert equal["p_values"]["rouge1"] > 0.9
    assert figures == compare(systems, [" ".join(words)] * 200, measure="recall")
