"""Joins an encoder, an attention, a decoder and a way of copying into one sequence-to-sequence network.

Ids hold within one passage, as in `abstractors/pointer_generator.py`: the special ones, the frequent words, and one for
each place in the source. The softmax covers only those, which is the large vocabulary trick.
"""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...abstractors.beam_search import END, NUM_SPECIAL, START, UNKNOWN, word_ids, word_vectors
from ...configuration import CondenseSelectConfig, check_choice, find_part
from ...embeddings import StaticEmbeddings
from ...layers import MASKED, as_tensor, length_mask, numbered, pad
from .attentions import ATTENTIONS, Source
from .decoders import DECODERS
from .encoders import ENCODERS, Passages, of_own_sentence, sentence_shares

COPYING = ("none", "switch", "mixture")

Passage = Sequence[Sequence[str]]  # its sentences' words


class EncoderDecoder(nn.Module):
    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__()
        check_choice("abstractor_copying", config.abstractor_copying, COPYING)
        size, self.copying = config.abstractor_embedding_size, config.abstractor_copying
        self.frequent = {word: NUM_SPECIAL + i for i, word in enumerate(config.abstractor_generated_words)}
        self.embeddings = StaticEmbeddings(config.vocab_size, size)
        self.encoder = find_part("abstractor_encoder", config.abstractor_encoder, ENCODERS)(config)
        self.attention = find_part("abstractor_attention", config.abstractor_attention, ATTENTIONS)(size)
        self.decoder = find_part("abstractor_decoder", config.abstractor_decoder, DECODERS)(size)

        self.special = nn.Parameter(torch.randn(NUM_SPECIAL, size))
        self.from_state, self.from_context = nn.Linear(size, size), nn.Linear(self.attention.contexts * size, size)
        # Words are scored by their own vectors, so from the start, attending to a word makes it likelier.
        nn.init.eye_(self.from_context.weight)
        self.corrections = nn.Parameter(torch.zeros(NUM_SPECIAL + len(self.frequent), size))
        ranks = torch.arange(len(self.frequent))
        self.bias = nn.Parameter(torch.cat([torch.zeros(NUM_SPECIAL), -(1.0 + ranks).log()]))  # Zipf's law
        self.source_bias = nn.Parameter(torch.tensor(-3.0))
        if self.copying != "none":
            self.switch = nn.Linear((2 + self.attention.contexts) * size, 1)

    def vocabulary(self) -> Tensor:
        """Return the vectors of the special and the frequent words."""
        return torch.cat([self.special, _standardize(self.embeddings.lookup(list(self.frequent)))])

    def encode(self, passages: Sequence[Passage]) -> Source:
        words = [list(chain.from_iterable(passage)) for passage in passages]
        vectors = _standardize(self.embeddings(words))
        mask = length_mask(as_tensor(list(map(len, words)), vectors), multiple=4)

        def spread(values: list) -> Tensor:
            return pad(as_tensor(values, mask), mask)

        ids = spread([number for own in words for number in map(word_ids(own, self.frequent).__getitem__, own)])
        is_rare = spread([len(pieces) > 1 for own in words for pieces in self.embeddings.pieces.split(own)])
        sentences = spread([number for own in passages for number in numbered(list(map(len, own))).tolist()])
        inputs = Passages(words, pad(vectors, mask), mask, sentences, is_rare & (ids >= len(self.bias)))
        keys, values, whole, sentence_keys = self.encoder(inputs)
        if sentence_keys is None:
            sentence_keys = of_own_sentence(sentence_shares(inputs) @ keys, inputs)
        return Source(
            ids, mask, inputs.is_rare, inputs.vectors, self.attention.keys(keys), values, whole, sentence_keys
        )

    def start(self, source: Source) -> list[Tensor]:
        """Return the first state: the last context, the decoder's state and the attention's, each `(rows, 1, ...)`."""
        own = [torch.zeros_like(source.whole), *self.decoder.start(source.whole)]
        return [*(part[:, None] for part in own), *self.attention.start(source)]

    def advance(self, source: Source, state: Sequence[Tensor], words: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Read `(rows, beams, size)`. Return the new state, and what `predict` needs followed by any penalty."""
        split = 1 + self.decoder.states
        context, *own = (part.flatten(0, 1) for part in state[:split])
        output, query, own = self.decoder(words.flatten(0, 1), context, own)
        output, query, *own = (part.unflatten(0, words.shape[:2]) for part in (output, query, *own))
        weights, context, memory, penalty = self.attention(source, query, state[split:])
        results = [words, output, context, weights, *([] if penalty is None else [penalty])]
        return [context[..., : words.shape[-1]], *own, *memory], results

    def predict(self, source: Source, vocabulary: Tensor, results: Sequence[Tensor]) -> Tensor:
        """Return the probability of each id: `(rows, steps or beams, vocabulary + source)`."""
        words, outputs, contexts, weights = results[:4]
        wanted = (self.from_state(outputs) + self.from_context(contexts)) * vocabulary.shape[1] ** -0.5
        # Each word of the source that is not frequent is scored once, at its first place.
        listed = source.ids == len(vocabulary) + torch.arange(source.ids.shape[1], device=words.device)
        if self.copying == "switch":
            listed = listed & ~source.is_rare
        own = ((wanted @ source.vectors.mT).float() + self.source_bias).masked_fill(~listed[:, None], MASKED)
        generated = torch.cat([(wanted @ (vocabulary + self.corrections).T).float() + self.bias, own], -1).softmax(-1)
        if self.copying == "none":
            return generated
        generating = self.switch(torch.cat([words, outputs, contexts], -1)).float().sigmoid()
        if self.copying == "switch":  # each word has one way to be written, so training supervises the switch
            weights = weights * source.is_rare[:, None]
        return (generating * generated).scatter_add(
            -1, source.ids[:, None].expand_as(weights), (1 - generating) * weights
        )

    def step(
        self, vocabulary: Tensor, limit: int, shared: Sequence[Tensor], state: Sequence[Tensor], history: Tensor
    ) -> tuple[Tensor, Sequence[Tensor]]:
        """One step of a search, which repeats no trigram and ends after `limit` words."""
        source = Source(*shared)
        state, results = self.advance(source, state, word_vectors(history[..., -1], vocabulary, source.vectors))
        probabilities = self.predict(source, vocabulary, results)
        repeats = (history[..., :-2] == history[..., -2:-1]) & (history[..., 1:-1] == history[..., -1:])
        probabilities.scatter_(-1, history[..., 2:] * repeats, 0)  # where nothing repeats, that bans START
        if history.shape[-1] - 2 >= limit:
            probabilities[..., END + 1 :] = 0
        return probabilities, state

    def target_ids(self, passages: Sequence[Passage], targets: Sequence[Sequence[str]]) -> list[list[int]]:
        known = [word_ids(list(chain.from_iterable(passage)), self.frequent) for passage in passages]
        return [[*(ids.get(word, UNKNOWN) for word in own), END] for ids, own in zip(known, targets, strict=True)]

    def forward(self, source: Source, targets: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Return each target's log-probability and its attention's penalty, with teacher forcing: `(rows,)` twice."""
        mask = length_mask(as_tensor(list(map(len, targets)), source.ids))
        gold, vocabulary = pad(as_tensor(list(chain.from_iterable(targets)), mask), mask), self.vocabulary()
        previous = word_vectors(functional.pad(gold[:, :-1], (1, 0), value=START), vocabulary, source.vectors)
        state, steps = self.start(source), []
        for words in previous.split(1, 1):
            state, results = self.advance(source, state, words)
            steps.append(results)
        results = [torch.cat(parts, 1) for parts in zip(*steps, strict=True)]
        likelihoods = self.predict(source, vocabulary, results).gather(-1, gold[..., None])[..., 0]
        penalties = results[4] if len(results) > 4 else torch.zeros_like(likelihoods)
        return ((likelihoods + 1e-9).log() * mask).sum(1), (penalties * mask).sum(1)

    @torch.no_grad()
    def write(self, source: Source, limit: int, sample: bool = False) -> list[list[int]]:
        """Return each row's ids, chosen greedily or drawn, up to and with `END` if it comes in time.

        Nothing is banned. If it were, reinforcement could make every poor sample unlikely by favouring what is banned.
        """
        vocabulary, state = self.vocabulary(), self.start(source)
        history = torch.full((len(source.ids), 1), START, device=source.ids.device)
        while history.shape[1] <= limit and not (history == END).any(1).all():
            state, results = self.advance(source, state, word_vectors(history[:, -1:], vocabulary, source.vectors))
            probabilities = self.predict(source, vocabulary, results)[:, 0]
            ids = probabilities.multinomial(1) if sample else probabilities.argmax(1, keepdim=True)
            history = torch.cat([history, ids], 1)
        return [ids[: ids.index(END) + 1] if END in ids else ids for ids in history[:, 1:].tolist()]

    def spell(self, ids: Sequence[int], passage: Passage) -> list[str]:
        spelling = [*["<unk>"] * NUM_SPECIAL, *self.frequent, *chain.from_iterable(passage)]
        return [spelling[number] for number in ids if number != END]


def _standardize(vectors: Tensor) -> Tensor:
    """Give all words one length, so that each is the best match of its own vector."""
    return functional.normalize(vectors, dim=1) * vectors.shape[1] ** 0.5
