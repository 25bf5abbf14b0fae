"""Frozen vectors for words, from a sentence-transformers model: static, or in their sentence's context."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from .layers import as_tensor, in_even_rows

_CACHED_WORDS = 1 << 17


class WordPieces(nn.Module):
    """Splits words into the tokenizer's pieces, and remembers them: most words recur."""

    def __init__(self) -> None:
        super().__init__()
        self.backend: Tokenizer | None = None
        self.cache: dict[str, list[int]] = {}

    def use(self, tokenizer: PreTrainedTokenizerBase) -> None:
        self.backend = tokenizer.backend_tokenizer
        self.unknown = [tokenizer.unk_token_id or 0]
        self.opening = [] if tokenizer.cls_token_id is None else [tokenizer.cls_token_id]
        self.closing = [] if tokenizer.sep_token_id is None else [tokenizer.sep_token_id]
        self.cache = {}

    def split(self, words: Sequence[str]) -> list[list[int]]:
        if self.backend is None:
            raise ValueError("The model has no tokenizer. Load it with from_pretrained, or call set_tokenizer.")
        if len(self.cache) > _CACHED_WORDS:
            self.cache = {}
        cache, backend = self.cache, self.backend
        new = set(words).difference(cache)
        if new:
            backend.no_padding()
        for word in new:
            cache[word] = self._pieces(backend, word[:100]) or self.unknown
        return list(map(cache.__getitem__, words))

    @staticmethod
    def _pieces(backend: Tokenizer, word: str) -> list[int]:
        model = backend.model
        if isinstance(model, WordPiece) and word.isascii() and word.isalpha() and word.islower():
            return [token.id for token in model.tokenize(word)]  # with nothing to normalize, five times as fast
        return backend.encode(" " + word, add_special_tokens=False).ids


def _mean_of_pieces(table: Tensor, pieces: Sequence[Sequence[int]]) -> Tensor:
    lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
    rows = np.fromiter(chain.from_iterable(pieces), np.int64)
    return functional.embedding_bag(as_tensor(rows, table), table, as_tensor(lengths.cumsum() - lengths, table))


class StaticEmbeddings(nn.Module):
    """A word is the mean of its pieces' rows in a frozen table.

    For training, `start_from` swaps in a wider pretrained table with a learned projection. `fold` multiplies the two
    back into one narrow table, which is the only form that checkpoints hold.
    """

    table: Tensor

    def __init__(self, vocab_size: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.pieces = WordPieces()
        self.projection: nn.Linear | None = None
        self.register_buffer("table", torch.randn(vocab_size, size))

    def start_from(self, encoder: PreTrainedModel) -> None:
        table = encoder.get_input_embeddings().get_parameter("weight").detach().float()
        self.table = functional.layer_norm(table - table.mean(0), table.shape[1:])
        self.projection = nn.Linear(table.shape[1], self.size, bias=False)

    @torch.no_grad()
    def fold(self) -> None:
        if self.projection is not None:
            self.table, self.projection = self.projection(self.table), None

    def lookup(self, words: Sequence[str]) -> Tensor:
        """Return `(words, size)`."""
        vectors = _mean_of_pieces(self.table, self.pieces.split(words))
        return vectors if self.projection is None else in_even_rows(self.projection, vectors)

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return the vectors of all the sentences' words, one after another: `(words, size)`."""
        distinct, numbers = number_words(list(chain.from_iterable(sentences)))
        return functional.embedding(as_tensor(numbers, self.table), self.lookup(distinct))


def number_words(words: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Return the distinct words in order of appearance, and each word's number among them."""
    distinct = list(dict.fromkeys(words))
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))


class ContextualEmbeddings(nn.Module):
    """A word is the mean of its pieces' last hidden states in a frozen transformer that reads its sentence."""

    _SENTENCES_AT_ONCE = 64

    def __init__(self, config: PreTrainedConfig) -> None:
        super().__init__()
        self.size = config.hidden_size
        self.max_pieces = min(256, config.max_position_embeddings - 2) - 2
        self.pieces = WordPieces()
        self.transformer = AutoModel.from_config(config)

    def start_from(self, encoder: PreTrainedModel) -> None:
        self.transformer.load_state_dict(encoder.state_dict())

    @torch.no_grad()
    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return the vectors of all the sentences' words, one after another: `(words, size)`."""
        self.transformer.eval()
        step = self._SENTENCES_AT_ONCE
        return torch.cat([self._read(sentences[first : first + step]) for first in range(0, len(sentences), step)])

    def _read(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        pieces = [self.pieces.split(sentence) for sentence in sentences]
        opening, closing = self.pieces.opening, self.pieces.closing
        rows = [torch.tensor([*opening, *list(chain(*words))[: self.max_pieces], *closing]) for words in pieces]
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.transformer.device)
        mask = nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], batch_first=True).to(ids.device)
        states = self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state  # (sentences, pieces, size)
        slots = []
        for number, words in enumerate(pieces):
            first, used = number * ids.shape[1] + len(opening), 0
            for word in words:  # words past the transformer's limit get the state of the last piece read
                slots.append([first + min(used + i, self.max_pieces - 1) for i in range(len(word))])
                used += len(word)
        return _mean_of_pieces(states.flatten(0, 1), slots)
