"""A sentence or a condensed version of it, written out with the source's casing and spacing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from .document import Document
from .vocabulary import FUNCTION_WORDS

GENERATED = -1
LEVELS = ("low", "high")

_NO_SPACE_BEFORE = frozenset(".,;:!?)]}%")
_CLITICS = frozenset(("s", "t", "d", "m", "ll", "re", "ve"))
_NO_SPACE_AFTER = frozenset("([{$£€")


@dataclass(frozen=True, slots=True)
class Candidate:
    """
    Attributes:
        sentence: The number of its source sentence.
        words: Its normalized words.
        positions: Where each word stands in the document, or `GENERATED`.
        level: "original", or "low" or "high" compression.
    """

    sentence: int
    words: list[str]
    positions: Sequence[int]
    level: str
    text: str

    @classmethod
    def original(cls, document: Document, sentence: int) -> "Candidate":
        words, positions = document.sentence_words(sentence), document.positions(sentence)
        return cls(
            sentence, words, positions, "original", _finish(document, sentence, document.sentence_text(sentence))
        )

    @classmethod
    def condensed(
        cls, document: Document, sentence: int, words: list[str], positions: Sequence[int], level: str
    ) -> "Candidate":
        return cls(
            sentence,
            words,
            positions,
            level,
            _finish(document, sentence, _render(document, sentence, words, positions)),
        )

    def spans(self, document: Document) -> list[list[int]]:
        """Return the character ranges of the source that this candidate keeps, in the order it uses them."""
        return [
            [document.starts[self.positions[first]], document.ends[self.positions[last - 1]]]
            for first, last in runs(self.positions)
            if self.positions[first] != GENERATED
        ]


def first_versions(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return each sentence's first condensed version, or its original if it has none."""
    return [list(own)[:2][-1] for _, own in groupby(candidates, lambda candidate: candidate.sentence)]


def compression_level(source_length: int, condensed_length: int) -> str:
    """The paper's rule: compression is high if it removes over half of the words."""
    return "high" if source_length - condensed_length > source_length / 2 else "low"


def runs(positions: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yield the index ranges that were copied in one piece. A generated word is a run of its own."""
    cuts = [i for i, (a, b) in enumerate(pairwise(positions), 1) if a == GENERATED or b != a + 1]
    return pairwise([0, *cuts, len(positions)])


def _finish(document: Document, sentence: int, text: str) -> str:
    """Give a list item the full stop that the document's sentences have, or it would run on into the next."""
    if document.has_full_stop(sentence) or not document.is_punctuated:
        return text
    text = text.removesuffix(" .")
    return text + "." if text[-1:].isalnum() or text[-1:] in "\"”’')%" else text


def _render(document: Document, sentence: int, words: list[str], positions: Sequence[int]) -> str:
    source = document.sentence_text(sentence)
    text = ""
    for first, last in runs(positions):
        position = positions[first]
        if position == GENERATED:
            piece = words[first].upper() if source.isupper() else words[first]
        else:
            piece = document.quote(position, positions[last - 1] + 1)
            moved_inside = first > 0 and position == document.bounds[sentence] and words[first - 1] not in "\"'"
            if moved_inside and words[first] in FUNCTION_WORDS - {"i"} and not source.isupper():
                piece = piece[0].lower() + piece[1:]
        text += piece if first == 0 or _joins(document, words, positions, first) else " " + piece
    return _capitalize(text) if _first_word(source)[1][:1].isupper() or source[0].isdigit() else text


def _joins(document: Document, words: list[str], positions: Sequence[int], index: int) -> bool:
    """Whether the run that starts at `index` follows the one before it with no space."""
    before, word = words[index - 1], words[index]
    if word in _NO_SPACE_BEFORE or before in _NO_SPACE_AFTER:
        return True
    for mark in (index - 1, index):  # a generated hyphen, or the apostrophe of "it's"
        is_clitic = words[mark] == "'" and not _CLITICS.isdisjoint(words[mark + 1 : mark + 2])
        if positions[mark] == GENERATED and (words[mark] == "-" or is_clitic):
            return True
    # Quotation marks and hyphens stay on the side of the word that they leaned on in the source.
    if word in "\"'-/" and document.is_glued(positions[index]):
        return True
    return before in "\"'-/" and positions[index - 1] != GENERATED and document.is_glued(positions[index - 1] + 1)


def _first_word(text: str) -> tuple[int, str]:
    start = next((i for i, character in enumerate(text) if character.isalnum()), len(text))
    return start, text[start:].partition(" ")[0]


def _capitalize(text: str) -> str:
    start, word = _first_word(text)
    # "iPhone", "mRNA" and "p53" are spelled that way at the start of a sentence too.
    if not word.islower() or not word[0].isascii() or any(map(str.isdigit, word)):
        return text
    return text[:start] + word[0].upper() + text[start + 1 :]
