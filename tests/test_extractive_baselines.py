import math

import numpy as np
import pytest
import torch
from samples import ARTICLE, PAIRS, TINY
from torch.nn import functional

from condense_select import CandidateExtractor, CondenseSelectModel, load_model
from condense_select.baselines import SYSTEMS
from condense_select.baselines.extractive.grid import grid_mask
from condense_select.baselines.extractive.oracle import oracle
from condense_select.baselines.extractive.ranking import page_rank
from condense_select.baselines.extractive.unsupervised_encoders import noise_contrastive_loss
from condense_select.baselines.training import train_system
from condense_select.extractor.budget import Budget, Choices
from condense_select.layers import pad
from condense_select.text.candidate import Candidate
from condense_select.text.document import Document
from condense_select.text.readability import Readability
from condense_select.text.words import split_words

SOURCES = [[1, 3], [0, 2], [2, 3], [0, 3]]
QUICK = {"per_device_train_batch_size": 4, "learning_rate": 0.02, "use_cpu": True, "mixed_precision": "no"}


@pytest.fixture
def extractor(make_stage):
    return lambda name: make_stage(CandidateExtractor, **SYSTEMS[name].fields(**TINY)).requires_grad_(False)


def whole_sentences(text):
    document = Document.from_text(text)
    candidates = [Candidate.original(document, i) for i in range(document.num_sentences)]
    return Choices(candidates, [1] * len(candidates), Budget(), Readability(document), soft_rules=False)


def with_a_version(choices, sentence):
    document, candidates = choices.document, list(choices.candidates)
    kept = document.positions(sentence)[:4]
    candidates.insert(
        sentence + 1, Candidate.condensed(document, sentence, document.words[kept[0] : kept.stop], kept, "high")
    )
    return candidates


def logits(stage, documents):
    vectors = stage.encoder(documents)
    mask = grid_mask(documents, vectors)
    return stage.ranker(pad(vectors, mask), mask)[mask]


def test_addition_adds_the_word_vectors(extractor):
    encoder = extractor("vector-addition").encoder
    assert torch.allclose(encoder.encode([["the", "bay"]])[0], encoder.embeddings.lookup(["the", "bay"]).sum(0))


def test_the_auto_encoder_unfolds_every_node_into_its_words(extractor):
    encoder = extractor("vector-auto-encoder").encoder
    a, b, c = functional.normalize(encoder.embeddings.lookup(["the", "ferry", "bay"]), dim=1)

    def join(left, right):
        return functional.normalize(encoder.join(torch.cat([left, right])).tanh(), dim=0)

    def unfold(node):
        return encoder.unfold(node).tanh().chunk(2)

    root = join(join(a, b), c)
    left, right = unfold(root)
    rebuilt = torch.stack([*unfold(join(a, b)), *unfold(left), right])
    assert torch.allclose(encoder.encode([["the", "ferry", "bay"], ["a"] * 9])[0], root, atol=1e-5)
    assert encoder.loss([["the", "ferry", "bay"]]) == pytest.approx(
        ((rebuilt - torch.stack([a, b, a, b, c])) ** 2).sum().item() / 5, rel=1e-4
    )


def test_submodular_gains_are_those_of_equation_1_and_diminish(extractor):
    stage, choices = extractor("vector-addition"), whole_sentences(ARTICLE)
    vectors, selector = stage.encoder([choices.candidates]), stage.ranker
    units = functional.normalize(vectors, dim=1).double().numpy()
    similar, clusters = np.maximum(units @ units.T, 0), selector.clusters(units, np.arange(len(units)))

    def objective(chosen):
        coverage = np.minimum(similar[chosen].sum(0), selector.saturation * similar.mean(0)).sum()
        diversity = sum(math.sqrt(sum(similar[i].mean() for i in chosen if clusters[i] == k)) for k in set(clusters))
        return coverage + selector.diversity * diversity

    gains = selector.gains(vectors, choices)
    assert gains((1, 4, 5))[2] == pytest.approx(objective([1, 4, 5, 2]) - objective([1, 4, 5]))
    assert (gains((1, 4, 5)) <= gains((1,)) + 1e-9).all()


def test_prestige_gains_are_those_of_equation_2(extractor):
    stage, choices = extractor("cnnlm"), whole_sentences(ARTICLE)
    vectors = stage.encoder([choices.candidates])
    units = functional.normalize(vectors, dim=1).double().numpy()
    similar = np.maximum(units @ units.T, 0)
    p = page_rank(similar, choices.candidates)

    def objective(chosen):
        return stage.ranker.prestige * (p[chosen] ** 2).sum() - p[chosen] @ similar[np.ix_(chosen, chosen)] @ p[chosen]

    assert p.sum() == pytest.approx(1)
    assert stage.ranker.gains(vectors, choices)((1, 4))[2] == pytest.approx(objective([1, 4, 2]) - objective([1, 4]))


def test_the_noise_contrastive_loss():
    model, noise = torch.tensor([[0.5, 0.1, 0.2]]), torch.tensor([[0.1, 0.3, 0.2]])
    is_true = model / (model + 2 * noise)
    expected = -(is_true[0, 0].log() + (1 - is_true[0, 1:]).log().sum())
    assert noise_contrastive_loss(model.log(), noise.log()) == pytest.approx(expected)


def test_priorsum_pools_twice_and_regresses_on_rouge_2(extractor):
    stage, choices = extractor("priorsum"), whole_sentences(PAIRS[0]["article"])
    windows = stage.encoder.read_candidates([own.words for own in choices.candidates]).chunk(3, 1)
    assert torch.allclose(stage.encoder([choices.candidates])[:, :-3], torch.stack(windows).amax(0))
    # Without stop words, the last sentence has six bigrams, and the reference two of them.
    assert stage.ranker.labels(choices.candidates, split_words("The boats carry the commuters")) == [
        0,
        0,
        0,
        pytest.approx(2 * 2 / 8),
    ]


def test_priorsum_passes_over_short_and_redundant_sentences(extractor):
    long = "The ferry company ordered two electric boats on Monday"
    choices = whole_sentences(
        f"Too short. {long}. {long} again. Farmers in the valley lost their barley harvest after rain."
    )
    selector = extractor("priorsum").ranker
    vectors = torch.tensor([4.0, 3, 2, 1])[:, None] * selector.linear.weight
    assert selector.choose(vectors, choices, None).chosen[:2] == (1, 3)


def test_nn_se_follows_equations_3_and_4(extractor):
    stage, candidates = extractor("nn-se"), whole_sentences(PAIRS[0]["article"]).candidates
    selector, vectors = stage.ranker, stage.encoder([candidates])
    state, previous, expected, reading = None, torch.zeros_like(vectors[0]), [], None
    for vector in vectors:
        reading = stage.encoder.cell(vector[:-16], reading)
        assert torch.allclose(vector[-16:], reading[0], atol=1e-5)
        state = selector.cell(previous, state)
        expected.append(selector.output((selector.own(vector) + selector.before(state[0])).tanh()))
        previous = expected[-1].sigmoid() * vector
    assert torch.allclose(logits(stage, [candidates]), torch.cat(expected), atol=1e-5)


def test_summarunner_follows_equation_6(extractor):
    stage, candidates = extractor("summarunner"), whole_sentences(PAIRS[0]["article"]).candidates
    selector, vectors = stage.ranker, stage.encoder([candidates])
    selector.absolute.normal_(), selector.relative.normal_()
    d, s, expected = selector.document(vectors.mean(0)).tanh(), torch.zeros(16), []
    for t, h in enumerate(selector.sentence(vectors).tanh()):
        bias = selector.absolute[t] + selector.relative[10 * t // 4]
        expected.append(selector.content(h) + h @ selector.salience(d) / 4 - h @ selector.novelty(s.tanh()) / 4 + bias)
        s = s + h * expected[-1].sigmoid()
    assert torch.allclose(logits(stage, [candidates]), torch.cat(expected), atol=1e-5)


@pytest.mark.parametrize("name", ["priorsum", "nn-se", "summarunner"])
def test_neither_versions_nor_other_documents_change_a_sentences_score(extractor, name):
    stage, choices = extractor(name), whole_sentences(PAIRS[0]["article"])
    together = logits(stage, [with_a_version(choices, 1), whole_sentences(ARTICLE).candidates])
    assert torch.allclose(together[[0, 1, 3, 4]], logits(stage, [choices.candidates]), atol=1e-5)
    assert together[2] != together[1]


def test_the_oracle_takes_the_version_that_fits_best():
    candidates = with_a_version(whole_sentences(PAIRS[0]["article"]), 1)
    assert sorted(oracle(candidates, split_words("The ferry company. Gulls circled above the stalls."))) == [2, 3]


@pytest.mark.parametrize("name", ["priorsum", "nn-se", "summarunner"])
def test_a_supervised_system_learns_what_to_select(name, encoder, corpus, tmp_path):
    train_system(name, corpus, str(tmp_path), encoder=encoder, config=TINY, max_steps=80, eval_steps=80, **QUICK)
    summaries = load_model(str(tmp_path)).summarize([pair["article"] for pair in PAIRS], num_sentences=2)
    assert [[sentence.index for sentence in summary.sentences] for summary in summaries] == SOURCES


@pytest.mark.parametrize("name", ["vector-auto-encoder", "cnnlm"])
def test_an_unsupervised_system_learns_its_sentences(name, encoder, corpus, tmp_path):
    first, last = train_system(name, corpus, str(tmp_path), None, encoder, TINY, max_steps=150, eval_steps=150, **QUICK)
    assert last["loss"] < 0.75 * first["loss"]
    assert len(load_model(str(tmp_path)).summarize(ARTICLE)[0].sentences) == 3


@pytest.mark.parametrize(
    "selector", ["pointer", "submodular", "prestige", "regression", "lstm-labeller", "running-summary", "textrank"]
)
@pytest.mark.parametrize(
    "encoder_name", ["hierarchical", "salience", "addition", "auto-encoder", "cnn-lm", "prior", "cnn-lstm", "gru-gru"]
)
def test_any_encoder_works_with_any_selector(tiny_model, encoder_name, selector):
    model = CondenseSelectModel(
        type(tiny_model.config)(
            **tiny_model.config.to_dict() | {"extractor_encoder": encoder_name, "extractor_selector": selector}
        )
    )
    [summary] = model.set_tokenizer(tiny_model.tokenizer).eval().summarize(ARTICLE, num_sentences=2)
    assert len({sentence.index for sentence in summary.sentences}) == 2


@pytest.fixture(scope="module")
def tiny_model(make_model):
    return make_model("deletion")
