"""The pointer-generator network (See et al., 2017), with the paper's compression-level embedding.

Words have ids that hold within one sentence: first the special ones, then the words that may be generated, then one
for each place in the source. A source word that is not in the generated vocabulary takes the id of its first place.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..configuration import CondenseSelectConfig
from ..embeddings import StaticEmbeddings
from ..layers import MASKED, as_tensor, length_mask, mlp, pad
from ..recurrent import BiLSTM
from ..text.candidate import LEVELS
from .beam_search import END, NUM_SPECIAL, START, UNKNOWN, word_ids, word_vectors


class Source(NamedTuple):
    """Encoded sentences. Every field has one row for each."""

    ids: Tensor  # (rows, source)
    mask: Tensor  # (rows, source)
    vectors: Tensor  # (rows, source, embedding)
    memory: Tensor  # (rows, source, hidden)
    hidden: Tensor  # (rows, hidden): the decoder's first state
    cell: Tensor  # (rows, hidden)

    def take(self, rows: Tensor) -> "Source":
        return Source(*(field.index_select(0, rows) for field in self))


class PointerGenerator(nn.Module):
    def __init__(self, config: CondenseSelectConfig, controllable: bool) -> None:
        super().__init__()
        embedding, hidden = config.abstractor_embedding_size, config.abstractor_hidden_size
        self.generated = {word: NUM_SPECIAL + i for i, word in enumerate(config.abstractor_generated_words)}
        self.vocabulary_size = NUM_SPECIAL + len(self.generated)

        self.encoder = BiLSTM(embedding, hidden)
        self.to_memory = nn.Linear(2 * hidden, hidden)
        self.to_state = nn.Linear(2 * hidden, 2 * hidden)
        self.special = nn.Embedding(NUM_SPECIAL, embedding)
        self.level = nn.Embedding(len(LEVELS), embedding) if controllable else None
        self.decoder = nn.LSTM(embedding * (2 if controllable else 1), hidden, batch_first=True)
        self.query = nn.Linear(2 * hidden, hidden + 4)  # and a weight for each of the four hints in `predict`
        self.output = mlp(3 * hidden, embedding, self.vocabulary_size + 1)

    def encode(self, sentences: Sequence[Sequence[str]], embeddings: StaticEmbeddings) -> Source:
        flat = embeddings(sentences)
        lengths = as_tensor([len(sentence) for sentence in sentences], flat)
        mask = length_mask(lengths)
        ids = [
            number for sentence in sentences for number in map(word_ids(sentence, self.generated).__getitem__, sentence)
        ]
        vectors = pad(flat, mask)
        states = self.encoder(vectors, lengths)
        forwards, backwards = states.chunk(2, -1)
        final = torch.cat([forwards[torch.arange(len(lengths)), lengths - 1], backwards[:, 0]], -1)
        hidden, cell = self.to_state(final).chunk(2, -1)
        return Source(pad(as_tensor(ids, flat), mask), mask, vectors, self.to_memory(states), hidden, cell)

    def decoder_inputs(self, previous: Tensor, levels: Tensor) -> Tensor:
        """Return [e; β]: the previous words' vectors `(rows, steps, embedding)` beside each row's level embedding."""
        if self.level is None:
            return previous
        return torch.cat([previous, self.level(levels)[:, None].expand_as(previous).to(previous.dtype)], -1)

    def predict(self, source: Source, states: Tensor, last: Tensor, second_last: Tensor, written: Tensor) -> Tensor:
        """Return the probability of each id as the next word: `(rows, steps, vocabulary + source)`.

        A step is a time step in training, and a hypothesis in beam search.

        Args:
            states: The decoder's states, `(rows, steps, hidden)`.
            last, second_last: The ids of the two previous words, `(rows, steps)`.
            written: Whether each source word is in the output already, `(rows, steps, source)`.
        """
        # Hints say where copying has got to. Without them, learning to keep its place takes most of a small corpus.
        at_last = (source.ids[:, None] == last[..., None]) & source.mask[:, None]
        at_pair = at_last & _shift_right(source.ids[:, None] == second_last[..., None])
        place = at_last.to(states.dtype) + 8 * at_pair
        place = place / place.sum(-1, keepdim=True).clamp(min=1)
        hints = (_shift_right(place), _shift_right(at_last), _shift_right(place.cumsum(-1)), written)

        known = torch.cat([states, place @ source.memory], -1)
        query, hint_weights = self.query(known).split([states.shape[-1], len(hints)], -1)
        scores = (query @ source.memory.transpose(1, 2)).float() * states.shape[-1] ** -0.5
        for hint, weight in zip(hints, hint_weights.float().unbind(-1), strict=True):
            scores = scores + 4 * weight[..., None] * hint
        attention = scores.masked_fill(~source.mask[:, None], MASKED).softmax(-1)

        logits = self.output(torch.cat([known, attention.to(states.dtype) @ source.memory], -1)).float()
        generating = logits[..., :1].sigmoid()
        probabilities = torch.cat([generating * logits[..., 1:].softmax(-1), torch.zeros_like(attention)], -1)
        return probabilities.scatter_add(-1, source.ids[:, None].expand_as(attention), (1 - generating) * attention)

    def start(self, source: Source, levels: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """Return the source and the state that beam search passes to `step`."""
        return [levels, *source], [
            part[:, None] for part in (source.hidden, source.cell, torch.zeros_like(source.mask))
        ]

    def step(
        self, vocabulary: Tensor, shared: Sequence[Tensor], state: Sequence[Tensor], history: Tensor
    ) -> tuple[Tensor, Sequence[Tensor]]:
        levels, source, (hidden, cell, written), last = shared[0], Source(*shared[1:]), state, history[..., -1]
        inputs = self.decoder_inputs(word_vectors(last, vocabulary, source.vectors), levels).flatten(0, 1)[:, None]
        before = (hidden.flatten(0, 1)[None].contiguous(), cell.flatten(0, 1)[None].contiguous())
        hidden, cell = (part[0].unflatten(0, last.shape) for part in self.decoder(inputs, before)[1])
        written = written | (source.ids[:, None] == last[..., None])
        return self.predict(source, hidden, last, history[..., -2], written), (hidden, cell, written)

    def forward(
        self,
        sentences: Sequence[Sequence[str]],
        targets: Sequence[Sequence[str]],
        levels: Sequence[int],
        embeddings: StaticEmbeddings,
    ) -> Tensor:
        """Return the mean negative log-likelihood of the targets' words, with teacher forcing."""
        source = self.encode(sentences, embeddings)
        mask = length_mask(as_tensor([len(target) + 1 for target in targets], source.ids))
        ids = []
        for sentence, target in zip(sentences, targets, strict=True):
            known = word_ids(sentence, self.generated)
            ids += [*(known.get(word, UNKNOWN) for word in target), END]
        gold = pad(as_tensor(ids, mask), mask)

        words = pad(embeddings(targets), mask[:, 1:])
        previous = torch.cat([self.special.weight[START].expand(len(targets), 1, -1).to(words.dtype), words], 1)
        first_state = (source.hidden[None].contiguous(), source.cell[None].contiguous())
        states, _ = self.decoder(self.decoder_inputs(previous, as_tensor(levels, mask)), first_state)
        last = _shift_right(gold)  # the zero that comes in is START
        written = (source.ids[:, None] == last[..., None]).cumsum(1) > 0
        probabilities = self.predict(source, states, last, _shift_right(last), written)
        return -(probabilities.gather(-1, gold[..., None])[..., 0][mask] + 1e-9).log().mean()


def _shift_right(values: Tensor) -> Tensor:
    return nn.functional.pad(values[..., :-1], (1, 0))
