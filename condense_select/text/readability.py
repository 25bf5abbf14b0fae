"""Spots what reads badly once it is lifted out of its document."""

import re
from functools import cached_property

from .candidate import Candidate
from .document import Document
from .quotations import Pairing, is_balanced, pair_marks
from .vocabulary import FUNCTION_WORDS, word_set
from .words import stems

_PHOTO_NOTE = re.compile(
    r"\b(?:pictured|(?:file|stock) (?:photo|image|picture)|getty images)\b"
    r"|[(,] ?(?:(?:far|second|third|top|bottom|front|back|from|seen|shown) )*"
    r"(?:left|right|centre|center|above|below|inset|l|r)(?: (?:and|to) (?:left|right|inset))? ?[),]"
    r"|\((?:top|bottom|middle|front|back)\)"
    r"|\((?:left|right|above|below|inset),? "
)
_BOILERPLATE = re.compile(
    r"scroll down|click here|sign up (?:for|to) (?:our|the)|subscribe (?:to|now)|all rights reserved|©"
    r"|contributed to this (?:report|story|article)|follow (?:us|\S+) on (?:twitter|facebook|instagram)"
    r"|(?:we|site|website) uses? cookies|e-mail to a friend|share this (?:article|story)|editor's note"
    r"|^(?:video|watch|read more|read|related|photos?|image|caption|advertisement|published|updated) ?[:|]"
    r"|^(?:figure|fig\.|table) \d+ ?[.:]"
)
_PERSONAL_PRONOUNS = word_set("he she they his her their him them")
_BACK_REFERENCES = _PERSONAL_PRONOUNS | word_set(
    """it its this that these those such both neither another others but and or so yet however also meanwhile instead
    nevertheless nonetheless moreover furthermore therefore thus hence then still besides likewise similarly
    additionally consequently conversely otherwise later afterwards finally"""
)
_SELF_REFERENCES = word_set("paper study article report work trial review book chapter week month year morning")
_SENTENCE_END = re.compile(r"\S[.!?…。][\"”’')\]*_]*(?:\[?\d[\d,–-]*\]?)?\W*$")
_SHARED_TERMS = 0.6  # a sentence repeats another if it shares more than this of the shorter one's content
_LOOK_BACK = 4  # sentences


class Readability:
    """Judges candidates of one document."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._content: dict[str, frozenset[str]] = {}
        self._pairings: dict[int, Pairing] = {}

    def is_prose(self, sentence: int) -> bool:
        """Whether a sentence is running text. Headings and captions lack the full stop that the rest has."""
        return self._ends_properly(sentence) or not self._is_punctuated

    def stands_alone(self, candidate: Candidate) -> bool:
        """Whether a candidate is whole, and about the subject rather than the page."""
        lowered = candidate.text.lower()
        return (
            self.is_prose(candidate.sentence)
            and len(self.content(candidate)) > 1
            and not is_photo_note(lowered)
            and not _BOILERPLATE.search(lowered)
            and is_balanced(candidate.text)
            and not self._is_mid_quotation(candidate.sentence)
        )

    def follows(self, candidate: Candidate, others: list[Candidate]) -> bool:
        """Whether what the candidate's opening word points back to is among the other summary sentences."""
        opener = _back_reference(candidate.words)
        if opener is None or candidate.sentence == 0:
            return True
        earlier = [other for other in others if other.sentence < candidate.sentence]
        if not earlier or opener not in _PERSONAL_PRONOUNS:
            return bool(earlier)
        # The referent is taken to be the subject of the last sentence that named its own.
        for sentence in range(candidate.sentence - 1, max(candidate.sentence - 2 * _LOOK_BACK, -1), -1):
            words = self.document.sentence_words(sentence)
            if words[0].isalnum() and _back_reference(words) not in _PERSONAL_PRONOUNS and self.is_prose(sentence):
                subject = _content_stems(words)[:3]
                return any(not self.content(other).isdisjoint(subject) for other in earlier)
        return True

    def repeats(self, candidate: Candidate, other: Candidate) -> bool:
        own, others = self.content(candidate), self.content(other)
        return len(own & others) > _SHARED_TERMS * min(len(own), len(others))

    def content(self, candidate: Candidate) -> frozenset[str]:
        if candidate.text not in self._content:
            self._content[candidate.text] = frozenset(_content_stems(candidate.words))
        return self._content[candidate.text]

    def _ends_properly(self, sentence: int) -> bool:
        end = self.document.ends[self.document.bounds[sentence + 1] - 1]
        start = self.document.starts[self.document.bounds[sentence]]
        return bool(_SENTENCE_END.search(self.document.text, max(start, end - 16), end))

    @cached_property
    def _is_punctuated(self) -> bool:
        """Whether a good share of the text is in sentences with a full stop, unlike notes and transcripts."""
        document = self.document
        sample = range(0, document.num_sentences, 1 + document.num_sentences // 200)
        lengths = [(len(document.positions(i)), self._ends_properly(i)) for i in sample]
        return sum(length for length, proper in lengths if proper) > 0.4 * sum(length for length, _ in lengths)

    def _pairing(self, sentence: int) -> Pairing:
        if sentence not in self._pairings:
            positions = self.document.positions(sentence)
            source = self.document.text[self.document.starts[positions[0]] : self.document.ends[positions[-1]]]
            self._pairings[sentence] = pair_marks(source)
        return self._pairings[sentence]

    def _is_mid_quotation(self, sentence: int) -> bool:
        """Whether the sentence is someone's words, with the marks that say so in other sentences."""
        for earlier in range(sentence - 1, max(sentence - 1 - _LOOK_BACK, -1), -1):
            pairing = self._pairing(earlier)
            if pairing.unclosed or pairing.unopened:
                break
        else:
            return False
        if not pairing.unclosed:
            return False
        for later in range(sentence + 1, min(sentence + 1 + _LOOK_BACK, self.document.num_sentences)):
            pairing = self._pairing(later)
            if pairing.unclosed or pairing.unopened:
                return bool(pairing.unopened)
        return False


def is_photo_note(text: str) -> bool:
    return bool(_PHOTO_NOTE.search(text.lower()))


def _content_stems(words: list[str]) -> list[str]:
    return stems([word for word in words if word not in FUNCTION_WORDS and word != "s"])


def _back_reference(words: list[str]) -> str | None:
    opening = [word for word in words[:4] if word[0].isalnum()]
    if not opening or opening[0] not in _BACK_REFERENCES:
        return None
    return None if opening[0] == "this" and _SELF_REFERENCES.intersection(opening[1:]) else opening[0]
