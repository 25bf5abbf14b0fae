"""A text as sentences and words, with their offsets in the caller's string."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from .splitting import sentence_ranges
from .words import WORD, normalize

MAX_CHARACTERS = 30_000_000  # about five million words

_FULL_STOP = re.compile(r"\S[.!?…。！？।][\"”’')\]*_]*(?:\[?\d[\d,–-]*\]?)?\W*$")


@dataclass(frozen=True, eq=False)
class Document:
    """
    Attributes:
        words: Lower-cased words and punctuation marks. A *position* is an index into this list.
        starts, ends: Each word's character offsets in `text`.
        bounds: Sentence `i` holds the positions from `bounds[i]` up to `bounds[i + 1]`.
    """

    text: str
    words: list[str]
    starts: list[int]
    ends: list[int]
    bounds: list[int]
    title: str = ""

    @classmethod
    def from_text(cls, text: str, split: str = "sentences", title: str = "") -> "Document":
        if not isinstance(text, str):
            raise TypeError(f"A document must be a string, not {type(text).__name__}")
        if len(text) > MAX_CHARACTERS:
            raise ValueError(
                f"The document has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
                "Summarize it in parts."
            )
        parts = WORD.split(text)  # gap, word, gap, ..., gap
        offsets = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
        words, starts, ends = parts[1::2], offsets[:-1:2], offsets[1::2]

        edges = starts.searchsorted(np.array(sentence_ranges(text, split), np.int64).reshape(-1, 2))
        lengths = edges[:, 1] - edges[:, 0]
        if lengths.sum() < len(words):  # markers and datelines are in no sentence
            inside = edges.ravel().searchsorted(np.arange(len(words)), side="right") % 2 == 1
            words, starts, ends = list(compress(words, inside.tolist())), starts[inside], ends[inside]
        bounds = [0, *lengths[lengths > 0].cumsum().tolist()]
        return cls(text, normalize(words), starts.tolist(), ends.tolist(), bounds, title)

    @property
    def num_sentences(self) -> int:
        return len(self.bounds) - 1

    def positions(self, sentence: int) -> range:
        return range(self.bounds[sentence], self.bounds[sentence + 1])

    def sentence_words(self, sentence: int) -> list[str]:
        return self.words[self.bounds[sentence] : self.bounds[sentence + 1]]

    def sentence_text(self, sentence: int) -> str:
        return self.quote(self.bounds[sentence], self.bounds[sentence + 1])

    def quote(self, first: int, last: int) -> str:
        """Return the source from position `first` up to `last`, on one line."""
        return " ".join(self.text[self.starts[first] : self.ends[last - 1]].split())

    def has_full_stop(self, sentence: int) -> bool:
        """Whether the sentence's last word is followed directly by a final mark."""
        start, end = self.starts[self.bounds[sentence]], self.ends[self.bounds[sentence + 1] - 1]
        return bool(_FULL_STOP.search(self.text, max(start, end - 16), end))

    @cached_property
    def is_punctuated(self) -> bool:
        """Whether a good share of the text is in sentences with a full stop, unlike notes and transcripts."""
        sample = range(0, self.num_sentences, 1 + self.num_sentences // 200)
        lengths = [(len(self.positions(sentence)), self.has_full_stop(sentence)) for sentence in sample]
        return sum(length for length, stops in lengths if stops) > 0.4 * sum(length for length, _ in lengths)

    @cached_property
    def is_cased(self) -> bool:
        return not self.text.islower()

    def is_glued(self, position: int) -> bool:
        """Whether the word follows the one before it with no space."""
        return 0 < position < len(self.words) and self.starts[position] == self.ends[position - 1]
