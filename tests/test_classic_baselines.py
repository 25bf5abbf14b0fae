import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import ARTICLE, long_report
from transformers import pipeline

from condense_select import CondenseSelectModel, load_model
from condense_select.baselines.extractive import ranking

CLASSIC = ["lead", "luhn", "teaser", "lsa", "textrank"]
MODELS = {name: load_model(name) for name in CLASSIC}


def scores(name, lines, **options):
    [summary] = MODELS[name].summarize("\n".join(lines), split="lines", return_candidates=True, **options)
    return [own[0].score for own in summary.candidates]


def picked(name, text, **options):
    return [sentence.index for sentence in MODELS[name].summarize(text, **options)[0].sentences]


@pytest.mark.parametrize("name", CLASSIC)
def test_three_sentences_unless_a_length_is_asked_for(name):
    summarize = pipeline("condense-then-select", model=MODELS[name])
    assert len(summarize(ARTICLE)[0]["sentences"]) == 3
    assert len(summarize(ARTICLE, num_sentences=5)[0]["sentences"]) == 5
    assert 150 < len(summarize(ARTICLE, max_words=200)[0]["summary_text"].split()) <= 200
    assert len(summarize.tokenizer.tokenize(summarize(ARTICLE, min_length=200)[0]["summary_text"])) >= 200


@given(st.sampled_from(CLASSIC), st.text("ab c.?!\n-é9", max_size=60))
def test_any_text_gives_finite_scores_and_source_sentences(name, text):
    [summary] = MODELS[name].summarize(text, return_candidates=True)
    assert len(summary.sentences) == min(3, len(summary.candidates))
    assert all(np.isfinite(own.score) and own.level == "original" for own in summary.sentences)


def test_lead_does_not_skip_a_sentence_to_fill_its_ceiling():
    text = "One two three. Four five six seven eight nine ten. Eleven. Twelve."
    assert picked("lead", text) == [0, 1, 2]
    assert picked("lead", text, max_words=5) == [0]
    assert picked("lead", long_report(400), num_sentences=100) == list(range(100))


def test_luhn_scores_the_best_cluster():
    lines = ["ferry red boats", "ferry a b c d e boats", "gulls", "ferry boats ferry"]
    assert scores("luhn", lines) == pytest.approx([2**2 / 3, 1, 0, 3**2 / 3])


def test_teaser_follows_a_title_or_a_heading():
    text = "Gulls circle the quay. Bakers sell warm bread. Pilots land small planes."
    assert picked("teaser", text, num_sentences=1, title="Small planes") == [2]
    assert picked("teaser", text, num_sentences=1, title="Warm bread") == [1]
    assert picked("teaser", "Small planes\n\n" + text, num_sentences=1) == [3]


LINES = [
    "ferry boats harbour quay",
    "ferry boats pilots",
    "harbour gulls",
    "bakers bread quay",
    "bread flour bakers ovens mill",
]
TERMS = np.array([[word in line.split() for line in LINES] for word in sorted(set(" ".join(LINES).split()))], float)


def test_lsa_takes_a_sentence_for_each_singular_vector():
    topics = abs(np.linalg.svd(TERMS / np.linalg.norm(TERMS, axis=0), full_matrices=False)[2])
    assert scores("lsa", LINES) == pytest.approx(topics[0], abs=1e-6)
    assert picked("lsa", "\n".join(LINES), split="lines", num_sentences=2) == sorted(topics[:2].argmax(1))


def test_textrank_is_the_fixed_point_of_weighted_page_rank():
    logs = np.log(TERMS.sum(0))
    edges = (TERMS.T @ TERMS) / (logs[:, None] + logs) * (1 - np.eye(5))
    ranks = np.array(scores("textrank", LINES))
    assert ranks == pytest.approx(0.15 / 5 + 0.85 * edges / edges.sum(0) @ ranks)


def test_a_long_document_scores_as_a_short_one_would(monkeypatch):
    lines = long_report(40).split(". ")
    dense = scores("textrank", lines)
    monkeypatch.setattr("condense_select.baselines.extractive.classic._DENSE_CELLS", 0)
    assert scores("textrank", lines) == pytest.approx(dense)


def test_too_many_sentences_to_compare_are_refused(monkeypatch):
    monkeypatch.setattr(ranking, "MOST_COMPARED_SENTENCES", 10)
    with pytest.raises(ValueError, match="10 at most"):
        MODELS["textrank"].summarize(long_report(11))


@pytest.mark.parametrize("name", ["luhn", "teaser", "lsa", "textrank"])
def test_it_can_select_among_condensed_candidates(name, base, tmp_path):
    abstractor = type(base.model.abstractor).from_pretrained(base.model.name_or_path)
    CondenseSelectModel.from_stages(abstractor, load_model(name).extractor).save_pretrained(tmp_path)
    [summary] = load_model(str(tmp_path)).summarize(ARTICLE, return_candidates=True)
    assert any(own[1].score != own[0].score for own in summary.candidates if len(own) > 1)
    originals = torch.tensor([own[0].score for own in summary.candidates])
    alone = MODELS[name].summarize(ARTICLE, return_candidates=True)[0].candidates
    assert torch.allclose(originals, torch.tensor([own[0].score for own in alone]), atol=1e-5)


def test_a_system_with_weights_says_how_to_make_them():
    with pytest.raises(ValueError, match=r"train_baseline\.py --system summarunner"):
        load_model("summarunner")
