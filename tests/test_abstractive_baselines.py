import pytest
import torch
from datasets import Dataset, DatasetDict
from samples import ARTICLE, PAIRS, TINY

from condense_select import CandidateExtractor, CondenseSelectModel, load_model
from condense_select.abstractors.beam_search import END, NUM_SPECIAL, UNKNOWN
from condense_select.baselines import SYSTEMS
from condense_select.baselines.abstractive.abstractor import EncoderDecoderAbstractor
from condense_select.baselines.abstractive.attentions import ATTENTIONS
from condense_select.baselines.abstractive.decoders import DECODERS
from condense_select.baselines.abstractive.encoders import ENCODERS
from condense_select.baselines.abstractive.network import COPYING, EncoderDecoder
from condense_select.baselines.abstractive.objective import SequenceTraining, self_critical_loss
from condense_select.baselines.training import train_system
from condense_select.evaluation import mean_rouge
from condense_select.text.document import Document
from condense_select.training import prepare_pairs

ABSTRACTIVE = [name for name, system in SYSTEMS.items() if "abstractor" in system.parts]
SMALL = TINY | {"abstractor_generated_words": [".", "the", "a"]}
PASSAGE = [["the", "ferry", "left", "zorbo", "."], ["gulls", "circled", "the", "ferry", "."]]
QUICK = {"per_device_train_batch_size": 8, "learning_rate": 0.02, "use_cpu": True, "mixed_precision": "no"}


@pytest.fixture
def network(make_stage):
    def make(name, **changes):
        return (
            make_stage(EncoderDecoderAbstractor, **SYSTEMS[name].fields(**SMALL | changes))
            .requires_grad_(False)
            .network
        )

    return make


def steps(network, source, count):
    """Yield the queries and what attention makes of them, at successive steps."""
    memory = network.attention.start(source)
    for query in torch.randn(count, 1, 1, 16, generator=torch.Generator().manual_seed(0)):
        attended = network.attention(source, query, memory)
        memory = attended.memory
        yield query[0, 0], attended._replace(weights=attended.weights[0, 0, :10], context=attended.context[0, 0])


def close(a, b):
    return torch.allclose(a, b, atol=1e-5)


def test_the_bag_of_words_is_a_mean_that_ignores_order(network):
    net = network("abs-bag-of-words")
    source = net.encode([PASSAGE, PASSAGE[::-1]])
    assert close(source.whole[0], source.vectors[0, :10].mean(0))
    assert close(*source.whole)
    assert close(next(steps(net, net.encode([PASSAGE]), 1))[1].context, source.whole[0])


def test_the_convolutional_encoder_halves_its_input_in_each_layer(network):
    net = network("abs-convolutional")
    source = net.encode([PASSAGE])
    states = source.vectors[0, :10].T
    for layer in net.encoder.layers:
        features = torch.conv1d(states, layer.weight.view(16, 3, 16).mT, layer.bias, padding=1)
        states = torch.max_pool1d(features, 2, ceil_mode=True).tanh()
    assert close(source.whole[0], states.amax(1))


def test_abs_attends_by_its_last_words_to_a_smoothed_source(network):
    net = network("abs-attention")
    source = net.encode([PASSAGE])
    x, (query, attended) = source.vectors[0, :10], next(steps(net, source, 1))
    assert close(attended.weights, (x @ query).softmax(0))
    assert close(attended.context, attended.weights @ torch.avg_pool1d(x.T, 5, 1, 2).T)

    state, words = net.decoder.start(source.whole), torch.randn(7, 1, 16)
    for word in words:
        hidden, _, state = net.decoder(word, source.whole, state)
    assert close(hidden[0], net.decoder.hidden(words[-5:].flatten()).tanh())


@pytest.mark.parametrize("name", ["ras-elman", "ras-lstm"])
def test_ras_attends_by_a_convolution_to_the_word_vectors(network, name):
    net = network(name)
    source = net.encode([PASSAGE])
    x, layer = source.vectors[0, :10], net.encoder.convolution
    z = torch.conv1d(
        (x + net.encoder.positions.weight[:10] / 2).T, layer.weight.view(16, 5, 16).mT, layer.bias, padding=2
    )
    query, attended = next(steps(net, source, 1))
    assert close(attended.context, (query @ z).softmax(0) @ x)


def test_the_elman_step(network):
    decoder, (word, context, hidden) = network("ras-elman").decoder, torch.randn(3, 1, 16)
    w1, w2, w3 = decoder.recurrence.weight.chunk(3, 1)
    expected = (word @ w1.T + hidden @ w2.T + context @ w3.T + decoder.recurrence.bias).sigmoid()
    assert close(decoder(word, context, [hidden])[2][0], expected)


def test_hierarchical_attention_reweighs_words_by_their_sentence(network):
    net = network("hierarchical-rnn")
    source = net.encode([PASSAGE])
    query, attended = next(steps(net, source, 1))
    sentences = (source.sentence_keys[0, [0, 5]] @ query).softmax(0)
    product = (source.keys[0, :10] @ query).softmax(0) * sentences.repeat_interleave(5)
    assert close(attended.weights, product / product.sum())


def test_the_rich_features_tell_words_apart(network):
    encoder = network("hierarchical-rnn").encoder
    words = ["the", "ferry", "ferry", "circled", "monday", "zorbo"]
    speech, entity, frequency, rarity = zip(*encoder.word_features(words, [False] * 5 + [True]), strict=True)
    assert len({speech[0], speech[1], speech[3]}) == len({entity[1], entity[4], entity[5]}) == 3
    assert frequency == (1, 2, 2, 1, 1, 1)
    assert rarity[0] < rarity[1]


def distribution(net):
    source = net.encode([PASSAGE])
    _, results = net.advance(source, net.start(source), torch.ones(1, 1, 16))
    return (
        net.predict(source, net.vocabulary(), results)[0, 0],
        results[3][0, 0],
        net.switch(torch.cat(results[:3], -1)).sigmoid().item() if net.copying != "none" else 1,
    )


def test_the_softmax_covers_the_frequent_words_and_the_sources(network):
    net = network("ras-lstm")
    probabilities, _, _ = distribution(net)
    possible = probabilities.nonzero()[NUM_SPECIAL:, 0].tolist()
    assert sorted(net.spell(possible, PASSAGE)) == sorted({"a", *PASSAGE[0], *PASSAGE[1]})
    assert probabilities.sum() == pytest.approx(1)
    assert net.target_ids([PASSAGE], [["bay"]]) == [[UNKNOWN, END]]


def test_the_switch_points_at_rare_words_and_generates_the_rest(network):
    net = network("hierarchical-rnn")
    probabilities, attention, generating = distribution(net)
    [[rare, _]] = net.target_ids([PASSAGE], [["zorbo"]])
    assert probabilities[rare] == pytest.approx((1 - generating) * attention[3])
    pointed_at = attention[net.encode([PASSAGE]).is_rare[0]].sum()
    assert close(probabilities.sum(), generating + (1 - generating) * pointed_at)


def test_the_pointer_generator_mixes_in_every_mention(network):
    net = network("pointer-generator")
    mixed, attention, generating = distribution(net)
    net.copying = "none"
    [[ferry, _]] = net.target_ids([PASSAGE], [["ferry"]])
    assert close(mixed[ferry], generating * distribution(net)[0][ferry] + (1 - generating) * attention[[1, 8]].sum())


def test_coverage_enters_attention_and_the_loss(network):
    net = network("pointer-generator")
    attention, source, covered = net.attention, net.encode([PASSAGE]), torch.zeros(10)
    attention.coverage.normal_()
    for query, attended in steps(net, source, 3):
        inner = source.keys[0, :10] + attention.query(query) + covered[:, None] * attention.coverage
        assert close(attended.weights, (inner.tanh() @ attention.score).softmax(0))
        assert close(attended.penalty, torch.minimum(attended.weights, covered).sum())
        covered += attended.weights


def test_intra_attention_discounts_earlier_scores_and_reads_earlier_states(network):
    net = network("intra-attention")
    source, exponentials, queries = net.encode([PASSAGE]), [], []
    for query, attended in steps(net, source, 3):
        exponential = (source.keys[0, :10] @ query).exp()
        temporal = exponential / sum(exponentials) if exponentials else exponential
        assert close(attended.weights, temporal / temporal.sum())
        earlier = torch.stack(queries) if queries else torch.zeros(1, 16)
        assert close(attended.context[16:], (earlier @ net.attention.earlier(query) / 4).softmax(0) @ earlier)
        exponentials.append(exponential), queries.append(query)


def test_samples_come_from_the_distribution_that_the_loss_scores(network):
    net = network("intra-attention")
    net.bias[UNKNOWN] = 3
    torch.manual_seed(0)
    drawn = [ids[0] for ids in net.write(net.encode([PASSAGE] * 500), limit=1, sample=True)]
    assert drawn.count(UNKNOWN) / 500 == pytest.approx(
        net(net.encode([PASSAGE]), [[UNKNOWN]])[0].exp().item(), abs=0.07
    )


def test_the_mixed_objective(make_stage):
    objective = SequenceTraining(
        make_stage(CondenseSelectModel, **SYSTEMS["intra-attention"].fields(**SMALL)), gamma=0.9
    ).train()
    net, batch = objective.network, ([PASSAGE], [["ferry", "left", "."]])
    likelihood = objective(batch)
    [sampled], [greedy] = net.target_ids([PASSAGE], [["ferry", "left"]]), net.target_ids([PASSAGE], [["gulls"]])
    net.write = lambda source, limit, sample=False: [sampled if sample else greedy]
    objective.share_done = 0.9
    reinforcement = (0 - 1) * net(net.encode([PASSAGE]), [sampled])[0] / 4
    assert close(objective(batch), 0.9 * reinforcement + 0.1 * likelihood)
    assert self_critical_loss(torch.tensor([-2.0]), torch.tensor([0.3]), torch.tensor([0.3])) == 0


@pytest.mark.parametrize("encoder_name", ENCODERS)
def test_any_parts_work_together_and_padding_changes_nothing(make_stage, encoder_name):
    stage = make_stage(EncoderDecoderAbstractor, **SMALL, abstractor_encoder=encoder_name)
    config, longer, target = stage.config, [*PASSAGE, *PASSAGE, ["bay"] * 7], ["the", "ferry", "zorbo"]
    for number, (attention, decoder) in enumerate((a, d) for a in ATTENTIONS for d in DECODERS):
        config.abstractor_attention, config.abstractor_decoder, config.abstractor_copying = (
            attention,
            decoder,
            COPYING[number % 3],
        )
        net = EncoderDecoder(config).requires_grad_(False)
        net.embeddings = stage.network.embeddings
        alone = net(net.encode([PASSAGE]), net.target_ids([PASSAGE], [target]))
        together = net(net.encode([PASSAGE, longer]), net.target_ids([PASSAGE, longer], [target, target * 2]))
        assert torch.allclose(torch.stack(alone)[:, 0], torch.stack(together)[:, 0], atol=1e-4), (attention, decoder)


@pytest.mark.parametrize("name", ABSTRACTIVE)
def test_it_learns_to_rewrite_sentences(name, encoder, corpus, tmp_path):
    config = TINY | {"abstractor_embedding_size": 24}
    train_system(name, corpus, str(tmp_path), encoder=encoder, config=config, max_steps=100, eval_steps=100, **QUICK)
    document = Document.from_text(PAIRS[0]["article"])
    [candidates] = load_model(str(tmp_path)).abstractor.condense([document], [[1, 3]])
    assert [own.text for own in candidates if own.level != "original"] == PAIRS[0]["summary"].splitlines()


def test_it_learns_to_summarize_documents_and_serves_another_extractor(encoder, make_stage, tmp_path):
    pairs = prepare_pairs(Dataset.from_list(PAIRS[:2]))
    config = {"abstractor_embedding_size": 24, "abstractor_source": "document"}
    train_system(
        "hierarchical-rnn",
        DatasetDict(train=pairs, validation=pairs),
        str(tmp_path),
        None,
        encoder,
        config,
        max_steps=60,
        eval_steps=60,
        **QUICK,
    )
    model = load_model(str(tmp_path))
    [summary] = model.summarize(PAIRS[0]["article"])
    assert mean_rouge([summary.text], [PAIRS[0]["summary"]])["rouge2"] == 1
    assert [sentence.index for sentence in summary.sentences] == [1, 3]

    mixed = CondenseSelectModel.from_stages(model.abstractor, make_stage(CandidateExtractor))
    assert [len(own) for own in mixed.summarize(PAIRS[0]["article"], return_candidates=True)[0].candidates] == [
        1,
        2,
        1,
        2,
    ]
    assert len(mixed.summarize(ARTICLE, num_sentences=2)[0].sentences) == 2
