"""Spots what reads badly once it is lifted out of its document."""

import re
from itertools import pairwise

from .candidate import Candidate
from .document import Document
from .layout import opens_list_item
from .quotations import Pairing, is_balanced, pair_marks
from .vocabulary import AUXILIARIES, word_set
from .words import content_stems

_PHOTO_NOTE = re.compile(
    r"\b(?:pictured|seen here|posed by (?:a )?models?|(?:file|stock) (?:photo|image|picture)|getty images)\b"
    r"|[(,] ?(?:(?:far|second|third|top|bottom|front|back|from|seen|shown) )*"
    r"(?:left|right|centre|center|above|below|inset|l|r)(?: (?:and|to) (?:left|right|inset))? ?[),]"
    r"|\((?:top|bottom|middle|front|back|shown|circled)\)"
    r"|\((?:left|right|above|below|inset),? "
)
# The last but one line matches the lead-in of a caption, as in "Stranded: ...".
_BOILERPLATE = re.compile(
    r"scroll down|click here|sign up (?:for|to) (?:our|the)|subscribe (?:to|now)|all rights reserved|©"
    r"|contributed to this (?:report|story|article)|follow (?:us|\S+) on (?:twitter|facebook|instagram)"
    r"|(?:we|site|website) uses? cookies|e-mail to a friend|share this (?:article|story)|editor's note"
    r"|^(?:video|watch|read more|read|related|photos?|image|caption|advertisement|published|updated) ?[:|]"
    r"|^(?!finding|warning|setting|funding|meeting|reading|training)[a-z]{3,}(?:ed|ing|ght)(?: \w+){0,2}: "
    r"|^(?:figure|fig\.|table) \d+ ?[.:]"
)
_PERSONAL_PRONOUNS = word_set("he she they his her their him them")
_BACK_REFERENCES = _PERSONAL_PRONOUNS | word_set(
    """it its this that these those such both neither another others but and or so yet however also meanwhile instead
    nevertheless nonetheless moreover furthermore therefore thus hence then still besides likewise similarly
    additionally consequently conversely otherwise later afterwards finally"""
)
_SELF_REFERENCES = word_set("paper study article report work trial review book chapter week month year morning")
_SCENE = re.compile(
    r"\b(?:(?:is|are|was|were|be) (?:seen|shown|photographed|snapped|spotted)|in action|pos(?:es?|ed|ing)|here|above"
    r"|(?:this|these|the) (?:image|photo|photograph|picture|map|graph|graphic|chart)s?|^this is)\b"
)
_LEAD_IN = re.compile(r"(?:[^\s:]+ ){0,7}[^\s:]+: \W?[A-Z]")  # "Back in town: Marsh won ..."
_PAST_OR_STATE = AUXILIARIES | word_set(
    """said says told took won lost made found left went came got gave saw fell became began sent spent paid met
    held led ran wrote sold bought built broke brought caught kept shot hit put set beat grew drove flew knew
    thought stole claims believes wants hopes plans faces admits insists denies"""
)
_SUBORDINATORS = word_set("after as while during before ahead when following despite")
_NOT_BEFORE_VERB = word_set("a an the his her their of to who which that with")
_SHORTEST_STATEMENT = 8  # words
_SHARED_TERMS = 0.6  # a sentence repeats another if it shares more than this of the shorter one's content
_LOOK_BACK = 4  # sentences


class Readability:
    """Judges candidates of one document."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._content: dict[str, frozenset[str]] = {}
        self._pairings: dict[int, Pairing] = {}

    def is_prose(self, sentence: int) -> bool:
        """Whether a sentence states something, unlike a heading or a line that describes a picture.

        Those lack the full stop that the rest of the text has. So do some list items, which their wording tells apart.
        """
        document = self.document
        if self._is_broken_off(sentence - 1) or self._is_broken_off(sentence):
            return False
        if document.has_full_stop(sentence) or not document.is_punctuated:
            return True
        text = document.sentence_text(sentence)
        if text.endswith((":", ": .")) or text.count(" ") < _SHORTEST_STATEMENT or _SCENE.search(text.lower()):
            return False
        if _LEAD_IN.match(text) and not self._is_list_item(sentence):
            return False
        # "Marsh celebrates after she won" is a scene, and "Marsh celebrated" is a statement.
        for before, word in pairwise(text.split()):
            if word in _SUBORDINATORS and not before.endswith(","):
                break
            is_past = word.endswith("ed") and word.isalpha() and word.islower()
            if (word in _PAST_OR_STATE or is_past) and before.lower() not in _NOT_BEFORE_VERB:
                return True
        return False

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
                subject = content_stems(words)[:3]
                return any(not self.content(other).isdisjoint(subject) for other in earlier)
        return True

    def repeats(self, candidate: Candidate, other: Candidate) -> bool:
        own, others = self.content(candidate), self.content(other)
        return len(own & others) > _SHARED_TERMS * min(len(own), len(others))

    def content(self, candidate: Candidate) -> frozenset[str]:
        if candidate.text not in self._content:
            self._content[candidate.text] = frozenset(content_stems(candidate.words))
        return self._content[candidate.text]

    def _is_list_item(self, sentence: int) -> bool:
        return opens_list_item(self.document.text, self.document.starts[self.document.bounds[sentence]])

    def _is_broken_off(self, sentence: int) -> bool:
        """Whether a line or a page ended in mid-sentence here, so that the next sentence is only the rest."""
        document = self.document
        if not 0 <= sentence < document.num_sentences - 1:
            return False
        opening = document.bounds[sentence + 1]
        word = document.text[document.starts[opening] : document.ends[opening]]
        if not (word.isalpha() and word.islower()) or document.has_full_stop(sentence) or not document.is_cased:
            return False
        is_long = len(document.positions(sentence)) > _SHORTEST_STATEMENT  # unlike a heading
        return is_long and document.is_punctuated and not self._is_list_item(sentence + 1)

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


def _back_reference(words: list[str]) -> str | None:
    opening = [word for word in words[:4] if word[0].isalnum()]
    if not opening or opening[0] not in _BACK_REFERENCES:
        return None
    return None if opening[0] == "this" and _SELF_REFERENCES.intersection(opening[1:]) else opening[0]
