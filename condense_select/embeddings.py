"""Vectors for words, from a pretrained transformer: static, or in their context."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoModel, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from .layers import as_tensor, group_mean, in_even_rows, length_mask, numbered, pad

_CACHED_WORDS = 1 << 17
# Not cuDNN's, which makes a plan for each new shape.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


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
            cache[word] = backend.encode(" " + word[:100], add_special_tokens=False).ids or self.unknown
        return list(map(cache.__getitem__, words))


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
        self.correction: nn.Parameter | None = None
        self.register_buffer("table", torch.randn(vocab_size, size))

    def start_from(self, encoder: PreTrainedModel) -> None:
        table = encoder.get_input_embeddings().get_parameter("weight").detach().float()
        self.table = functional.layer_norm(table - table.mean(0), table.shape[1:])
        self.projection = nn.Linear(table.shape[1], self.size, bias=False)

    @property
    def is_folded(self) -> bool:
        return self.projection is None and self.correction is None

    def unfreeze(self) -> None:
        """Let each row learn a correction of its own."""
        self.correction = nn.Parameter(self.table.new_zeros(len(self.table), self.size))

    @torch.no_grad()
    def fold(self) -> None:
        if self.projection is not None:
            self.table, self.projection = self.projection(self.table), None
        if self.correction is not None:
            self.table, self.correction = self.table + self.correction, None

    def lookup(self, words: Sequence[str]) -> Tensor:
        """Return `(words, size)`."""
        pieces = self.pieces.split(words)
        vectors = _mean_of_pieces(self.table, pieces)
        vectors = vectors if self.projection is None else in_even_rows(self.projection, vectors)
        return vectors if self.correction is None else vectors + _mean_of_pieces(self.correction, pieces)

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
    """A word is the mean of its pieces' last hidden states in a transformer that reads its passage.

    Of an encoder-decoder, only the encoder is kept. A passage that is too long for it is read in windows.
    """

    _PIECES_AT_ONCE = 16384

    def __init__(self, config: PreTrainedConfig) -> None:
        super().__init__()
        self.size = config.hidden_size
        self.window = config.max_position_embeddings - 4  # two special tokens, and RoBERTa's offset
        self.pieces = WordPieces()
        self.transformer = _encoder_of(AutoModel.from_config(config))

    def start_from(self, encoder: PreTrainedModel) -> None:
        self.transformer.load_state_dict(_encoder_of(encoder).state_dict())

    def forward(self, passages: Sequence[Sequence[str]]) -> Tensor:
        """Return the vectors of all the passages' words, one after another: `(words, size)`."""
        self.transformer.eval()
        pieces = [self.pieces.split(passage) for passage in passages]
        flat = (list(chain.from_iterable(words)) for words in pieces)
        windows = [ids[first : first + self.window] for ids in flat for first in range(0, len(ids), self.window)]

        states: dict[int, Tensor] = {}
        waiting = sorted(range(len(windows)), key=lambda number: -len(windows[number]))
        while waiting:
            longest = len(windows[waiting[0]])
            room = waiting[: max(self._PIECES_AT_ONCE // longest, 1)]
            together = [number for number in room if 2 * len(windows[number]) + 64 > longest]  # less padding
            states.update(zip(together, self._read([windows[number] for number in together]), strict=True))
            waiting = waiting[len(together) :]
        ordered = torch.cat([states[number] for number in range(len(windows))])
        return group_mean(ordered, as_tensor(numbered(list(map(len, chain.from_iterable(pieces)))), ordered))

    def _read(self, windows: Sequence[list[int]]) -> Sequence[Tensor]:
        opening, closing = self.pieces.opening, self.pieces.closing
        sizes = [len(window) for window in windows]
        lengths = torch.tensor(sizes, device=self.transformer.device)
        mask = length_mask(lengths + len(opening) + len(closing))
        ids = np.fromiter(chain.from_iterable(opening + window + closing for window in windows), np.int64)
        with sdpa_kernel(_ATTENTION_KERNELS):
            states = self.transformer(input_ids=pad(as_tensor(ids, mask), mask), attention_mask=mask).last_hidden_state
        return states[:, len(opening) : len(opening) + max(sizes)][length_mask(lengths)].split(sizes)


def _encoder_of(model: PreTrainedModel) -> PreTrainedModel:
    return model.get_encoder() if model.config.is_encoder_decoder else model
