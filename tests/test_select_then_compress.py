import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import ARTICLE

from condense_select import CondenseSelectModel, checkpoint
from condense_select.training import ActorCritic


@pytest.fixture(scope="module")
def model():
    return CondenseSelectModel.from_pretrained(checkpoint("base"), extractor_mode="select-then-compress")


def test_it_selects_whole_sentences_and_then_shortens_them(model, base):
    [compressed], [whole] = model.summarize(ARTICLE, num_sentences=6), base(ARTICLE, num_sentences=6, condense=False)
    assert [own.index for own in compressed.sentences] == [own["index"] for own in whole["sentences"]]
    assert len(compressed.text) < len(whole["summary_text"])
    assert model.summarize(ARTICLE, num_sentences=6, condense=False)[0].to_dict() == whole


@given(st.integers(10, 200))
def test_lengths_still_hold(model, length):
    assert len(model.tokenizer.tokenize(model.summarize(ARTICLE, min_length=length)[0].text)) >= length
    assert len(model.summarize(ARTICLE, max_words=length)[0].text.split()) <= length


def test_the_extractor_sees_originals_and_is_rewarded_for_their_versions(make_model, corpus):
    objective = ActorCritic(make_model(extractor_mode="select-then-compress", abstractor_checks=False))
    objective.model.abstractor.generate_words = lambda sources, variant: [[[own[:3]]] for own in sources]
    batch = objective.encode([objective.prepare(corpus["train"], None)[0]])
    assert [own.level for own in batch.candidates[0]] == ["original"] * 4
    returns, _ = objective.returns(batch, torch.tensor([[[2, 0]]]), ["The ferry company"])
    assert returns[0, 0, 1] == 1
