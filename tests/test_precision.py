import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import ARTICLE

from condense_select.convolution import GatedConvolution
from condense_select.extractor.reading import read
from condense_select.precision import INT8_ZERO, Int8Product, allow_int8, has_fast_int8
from condense_select.text.document import Document
from condense_select.training.optimizers import Float32Muon

needs_x86 = pytest.mark.skipif(not has_fast_int8(), reason="needs x86")


def convolution(dilation=1):
    torch.manual_seed(0)
    layer = GatedConvolution(32, dilation)
    torch.nn.init.normal_(layer.norm.weight)
    torch.nn.init.normal_(layer.norm.bias, std=3)
    return layer


@torch.no_grad()
def worst_error(layer, states):
    """Of any word's update, relative to that update."""
    exact = layer(states) - states
    with allow_int8():
        return ((layer(states) - states - exact).norm(dim=1) / exact.norm(dim=1)).max()


@needs_x86
@given(st.integers(1, 130), st.integers(1, 3), st.floats(0.1, 100))
def test_eight_bits_come_close_for_every_word_up_to_the_ends(words, dilation, spread):
    assert 0 < worst_error(convolution(dilation), spread * torch.randn(words, 32)) < 0.03


@needs_x86
@pytest.mark.parametrize("name", ["norm.weight", "norm.bias", "linear.weight", "linear.bias"])
def test_eight_bits_follow_a_change_of_the_weights(name):
    layer, states = convolution(), torch.randn(20, 32)
    worst_error(layer, states)
    layer.get_parameter(name).data.neg_()
    assert worst_error(layer, states) < 0.03
    assert worst_error(copy.deepcopy(layer), states) < 0.03


@needs_x86
def test_the_largest_products_do_not_overflow():
    outputs = Int8Product(torch.ones(16, 64))(torch.full((8, 64), 255, dtype=torch.uint8))
    assert torch.allclose(outputs, torch.tensor(64.0 * (255 - INT8_ZERO)))


@needs_x86
def test_training_stays_exact():
    layer, states = convolution(), torch.randn(20, 32)
    exact = layer(states)
    with allow_int8():
        assert torch.equal(layer(states), exact)


@needs_x86
@torch.no_grad()
def test_base_reads_much_the_same_in_eight_bits(base):
    encoder, document = base.model.extractor.encoder, Document.from_text(ARTICLE)
    exact = read(encoder, document, keep_states=False)
    with allow_int8():
        rough = read(encoder, document, keep_states=False)
    assert 0 < np.abs(rough.term_probabilities - exact.term_probabilities).max() < 0.04


@pytest.mark.parametrize("shape", [(24, 40), (40, 24)])
def test_muon_in_float32_takes_the_steps_of_pytorchs(shape):
    def trained(kind):
        torch.manual_seed(0)
        weight = torch.nn.Parameter(torch.randn(shape) / 10)
        optimizer = kind([weight], lr=0.1, weight_decay=0.5, adjust_lr_fn="match_rms_adamw")
        for _ in range(4):
            weight.grad = torch.randn(shape)
            optimizer.step()
        return weight.detach()

    assert torch.allclose(trained(Float32Muon), trained(torch.optim.Muon), atol=0.004)
