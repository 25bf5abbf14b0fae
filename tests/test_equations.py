"""The paper's equations and rewards, against values worked out by hand or with plain NumPy."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from condense_select import CandidateExtractor, CompressionControllableAbstractor
from condense_select.configuration import CondenseSelectConfig
from condense_select.extractor.pointer import STOP, PointerNetwork
from condense_select.layers import length_mask, pad
from condense_select.recurrent import BiLSTM
from condense_select.text.candidate import Candidate
from condense_select.text.document import Document
from condense_select.training import ActorCritic, labels
from condense_select.training.objectives.actor_critic import actor_critic_loss
from condense_select.training.rewards import discounted_returns, marginal_rewards


def array(tensor):
    return tensor.detach().double().numpy()


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


def lstm_step(lstm, inputs, hidden, cell):
    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    gates = array(lstm.weight_ih_l0) @ inputs + array(lstm.weight_hh_l0) @ hidden
    enter, forget, content, leave = np.split(gates + array(lstm.bias_ih_l0 + lstm.bias_hh_l0), 4)
    cell = sigmoid(forget) * cell + sigmoid(enter) * np.tanh(content)
    return sigmoid(leave) * np.tanh(cell), cell


@given(st.lists(st.integers(1, 30), min_size=1, max_size=9))
def test_sequences_that_share_a_row_do_not_see_each_other(lengths):
    torch.manual_seed(0)
    lstm, items = BiLSTM(6, 8), 3 * torch.randn(sum(lengths), 6)
    mask = length_mask(torch.tensor(lengths))
    together, padded = lstm.read_each(items, lengths), lstm(pad(items, mask), mask.sum(1))[mask]
    alone = torch.cat([lstm(own[None])[0] for own in items.split(lengths)])
    gradient = torch.autograd.grad(alone.sum(), list(lstm.parameters()))
    for outputs in (together, padded):
        assert torch.allclose(outputs, alone, atol=1e-5)
        own = torch.autograd.grad(outputs.sum(), list(lstm.parameters()))
        assert all(torch.allclose(*pair, atol=1e-3) for pair in zip(own, gradient, strict=True))


def test_equation_1_aligns_by_recall_not_f1():
    # Against "abcd": the first has recall 2/4 and F1 2/3, the second recall 3/4 and F1 1/2.
    assert labels.source_sentence(["ab", "axbxcxxx", "dcba"], "abcd") == 1


def test_equation_2_appends_the_secondary_sentence():
    # After "cd", "ab" comes too late to count (2 of 5), while "e" adds one (3 of 5).
    assert labels.secondary_source_sentence(["ab", "cd", "e"], 1, "abcde") == 2
    assert labels.secondary_source_sentence(["cd"], 0, "abcde") is None


def test_extraction_labels_use_f1_and_each_sentence_once():
    candidates, sentence_of = ["axbxcxxx", "ab", "abz", "q"], [0, 0, 1, 2]
    assert labels.extraction_labels(candidates, sentence_of, ["abcd", "ab"]) == [1, 2]


def test_dense_labels():
    document = Document.from_text("Dogs bark. Cats chased dogs, daily.")
    found = labels.dense_labels(document, [["cat", "chase", "dog"], ["dog", "daili"]])
    assert found == {
        "repeats": [2, 0, 0, 1, 1, 2, 0, 1, 0],
        "bigram": [0, 0, 0, 0, 1, 1, 0, 1, 0],
        "aligned": [0, 0, 0, 1, 1, 1, 0, 1, 0],
        "chosen": [0, 1],
    }


def test_the_decoder_reads_the_previous_word_beside_the_level_embedding(make_stage):
    network = make_stage(CompressionControllableAbstractor).networks["compression-control"]
    previous = torch.randn(1, 2, 16)
    inputs = network.decoder_inputs(previous, torch.tensor([1]))
    assert torch.equal(inputs[0, 1], torch.cat([previous[0, 1], network.level.weight[1]]))


def test_equations_3_to_7():
    torch.manual_seed(0)
    pointer = PointerNetwork(CondenseSelectConfig(extractor_hidden_size=4), memory_size=5)
    candidates = torch.randn(1, 3, 5)
    memory = pointer.memory(candidates[0], [3])
    logits, _ = pointer(memory, pointer.keys(memory), torch.tensor([[[STOP, 2]]]))

    bank = np.vstack([array(pointer.stop), array(candidates[0])])
    w_g1, w_g2, v_g = (array(layer.weight) for layer in pointer.glimpse.attention.children())
    w_p1, w_p2, v_p = (array(layer.weight) for layer in pointer.attention.children())
    z, cell = array(pointer.glimpse.first_state)[:, 0, 0]
    for step, previous in enumerate([array(pointer.glimpse.go), bank[2]]):
        z, cell = lstm_step(pointer.glimpse.lstm, previous, z, cell)
        alpha = softmax(np.array([v_g[0] @ np.tanh(w_g1 @ b + w_g2 @ z) for b in bank]))
        e = sum(weight * (w_g1 @ b) for weight, b in zip(alpha, bank, strict=True))
        expected = softmax(np.array([v_p[0] @ np.tanh(w_p1 @ b + w_p2 @ e) for b in bank]))
        assert array(logits[0, 0, step].softmax(0)) == pytest.approx(expected, abs=1e-6)


def test_the_convolution_takes_a_maximum_over_each_candidates_own_windows(make_stage):
    encoder = make_stage(CandidateExtractor).encoder
    words = ["the", "ferry", "company", "ordered"]
    vectors = np.vstack([array(encoder.mlp(encoder.embeddings([words]))), np.zeros((4, 16))])
    expected = [
        np.max([array(layer.weight) @ vectors[i : i + width].ravel() + array(layer.bias) for i in range(4)], 0)
        for layer, width in zip(encoder.convolutions, (3, 4, 5), strict=True)
    ]
    local = encoder.read_candidates([["rain"], words, ["two", "boats"]])
    assert array(local[1]) == pytest.approx(np.concatenate(expected).clip(min=0), abs=1e-5)


def test_the_bilstm_reads_the_mean_of_each_candidate_set(make_stage):
    encoder = make_stage(CandidateExtractor).encoder
    candidates = [Candidate(s, words, [], "", "") for s, words in [(0, ["two", "boats"]), (0, ["bay"]), (3, ["rain"])]]
    local = encoder.read_candidates([candidate.words for candidate in candidates])
    context = encoder.lstm(torch.stack([(local[0] + local[1]) / 2, local[2]])[None])[0]
    longer = [Candidate(i, ["maps"], [], "", "") for i in range(5)]  # pads the first document
    assert torch.allclose(encoder([candidates, longer])[:3], torch.cat([local, context[[0, 0, 1]]], 1), atol=1e-5)


def test_marginal_rewards():
    # ROUGE-L F1 goes from 0 to 2*2/(2+6) to 2*4/(5+6). The third sentence is one too many. ROUGE-1 F1 is 2*5/(6+6).
    rewards = marginal_rewards(["a b", "d e x", "c"], "a b c\nd e f")
    assert rewards == pytest.approx([1 / 2, 8 / 11 - 1 / 2, 0, 10 / 12])


def test_discounted_returns():
    assert discounted_returns(np.array([1.0, 2.0, 4.0]), 0.5) == pytest.approx([3, 4, 4])


def test_equation_8_and_the_critics_loss():
    log_probabilities = torch.tensor([[[-1.0, -2.0, -9.0]]], requires_grad=True)
    values = torch.tensor([[[0.5, 0.0, 9.0]]], requires_grad=True)
    returns, taken = torch.tensor([[[3.0, 1.0, 0.0]]]), torch.tensor([[[True, True, False]]])
    actor_critic_loss(log_probabilities, values, returns, taken).backward()
    # Standardised, the returns are 1 and -1, so the advantages are 0.5 and -1. The loss is a mean over two steps.
    assert log_probabilities.grad.flatten().tolist() == pytest.approx([-0.25, 0.5, 0], abs=1e-5)
    assert values.grad.flatten().tolist() == pytest.approx([-0.5, 1, 0], abs=1e-5)


def test_episodes_of_one_document_are_each_others_baseline():
    log_probabilities = torch.zeros(2, 2, 1, requires_grad=True)
    returns = torch.tensor([[[5.0], [5.0]], [[1.0], [2.0]]])
    actor_critic_loss(log_probabilities, torch.zeros(2, 2, 1), returns, torch.ones(2, 2, 1, dtype=bool)).backward()
    same, different = log_probabilities.grad[..., 0].tolist()
    assert same == [0, 0]
    assert different[0] == pytest.approx(-different[1])
    assert different[1] < 0


def test_the_critic_starts_from_a_copy_of_the_pointer_network(make_model):
    objective = ActorCritic(make_model())
    pairs = zip(objective.critic.glimpse.parameters(), objective.pointer.glimpse.parameters(), strict=True)
    assert all(torch.equal(copy, original) and copy is not original for copy, original in pairs)
