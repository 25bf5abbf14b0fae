"""What a shortened sentence must keep in order to make the same claim as its source."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from .document import Document
from .fillers import fillers
from .quotations import pair_marks
from .readability import is_photo_note
from .vocabulary import (
    ALLEGATIONS,
    COMPARISONS,
    CONDITIONS,
    CONNECTIVES,
    FUNCTION_WORDS,
    HEDGES,
    MONTHS,
    NEGATIONS,
    ORNAMENTS,
    ROLES,
    SAYING,
    TIME_WORDS,
    is_extreme,
    is_number,
    word_set,
)

Span = tuple[int, int]  # places in a sentence, from the first up to the last

QUALIFIERS = NEGATIONS | CONDITIONS | HEDGES | ALLEGATIONS

_PROTECTED = QUALIFIERS | COMPARISONS | SAYING | word_set("but only however although though yet or")
# Where one of these or an extreme occurs, "when" and "where" limit it: "never won in Paris", "first in Paris".
_SCOPED = NEGATIONS | CONDITIONS | COMPARISONS
_SEPARATORS = word_set(", - – —")
_ASIDE_OPENERS = word_set("who which whose where a an the his her their its from of one")
_ADVERBIAL_OPENERS = (FUNCTION_WORDS - _ASIDE_OPENERS) | TIME_WORDS | word_set("despite amid following near using")
_DETERMINERS = word_set("a an the this these his her their its")
_EMPTY_ADVERBS = word_set("also actually")
_EVENT_OPENERS = word_set("after as while because despite amid ahead before")
_DURATIONS = word_set("minute minutes hour hours day days week weeks month months year years games matches")
_CITATION = re.compile(
    r"\[\d[\d, –-]*\]|\(\d\d?(?:[,–-] ?\d\d?)*\)|\([A-Z][^()=<>≤≥±%]*[ ,](?:19|20)\d\d[a-z]?\)"
    r"|\((?:[Ss]ee )?(?:Table|Fig|Appendix|Additional|Supplement|Section)[^()=<>≤≥±%]*\)"
)
_CONVERSION = re.compile(
    r"\((?:[$£€][\d.,]+ ?(?:m|bn|million|billion)?"
    r"|[\d.,]+ ?(?:ft|feet|miles|km|m|cm|kg|lbs?|pounds|(?:kilo)?met(?:er|re)s))\)"
)
_LONGEST_NAME = 4  # words
_MIN_WORDS = 6
_MIN_CONTENT_WORDS = 4
_MIN_SHARE = 0.3


class Claim:
    """One sentence, and the cuts that leave what it says as it is."""

    def __init__(self, document: Document, sentence: int) -> None:
        self.document = document
        self.positions = document.positions(sentence)
        self.words = document.sentence_words(sentence)
        start, end = document.starts[self.positions.start], document.ends[self.positions.stop - 1]
        pairing = pair_marks(document.text[start:end])
        self.is_whole = not pairing.unopened and not pairing.unclosed

        def place(offset: int) -> int:
            return bisect_left(document.starts, start + offset, self.positions.start) - self.positions.start

        self.enclosed = [(place(first), place(last) + 1) for first, last in pairing.pairs]
        self.brackets = [span for span in self.enclosed if self.words[span[0]] in "(["]
        self.clutter = [span for span in self.brackets if is_photo_note(self._text(span))]
        self.clutter += self._pictured_asides() if "pictured" in self.words else []
        self.fillers = fillers(self.words)

    def deletable(self, grammatical: Sequence[Span]) -> list[Span]:
        """Return those of the given spans, and of the sentence's brackets and fillers, that can go."""
        if not self.is_whole:
            return []
        return [
            span
            for span in sorted({*grammatical, *self.brackets, *self.clutter, *self.fillers})
            if self._cuts_cleanly(span) and self._keeps(span)
        ]

    def is_clutter(self, span: Span) -> bool:
        """Whether the span is a note about a photograph, which no summary wants."""
        return span in self.clutter or (span[1] - span[0] < 8 and is_photo_note(self._text(span)))

    def survives(self, deleted: Sequence[Span]) -> bool:
        """Whether enough is left to say something."""
        gone = {place for span in deleted for place in range(*span)}
        left = [word for place, word in enumerate(self.words) if place not in gone and word[0].isalnum()]
        content = sum(word not in FUNCTION_WORDS and word not in SAYING and len(word) > 1 for word in left)
        return len(left) >= max(_MIN_WORDS, _MIN_SHARE * len(self.words)) and content >= _MIN_CONTENT_WORDS

    def _pictured_asides(self) -> list[Span]:
        """Find each ", pictured with her son," in the sentence."""
        edges = [*(place for place, word in enumerate(self.words[:-1]) if word == ","), len(self.words) - 1]
        return [
            (first, last + (self.words[last] == ","))
            for first, last in pairwise(edges)
            if self.words[first + 1] == "pictured"
            and not {"pictured", "who", "left", "right"} & set(self.words[last:][:2])
        ]

    def _cuts_cleanly(self, span: Span) -> bool:
        """No cut inside a word, name, number, abbreviation, quotation or bracket, and the final mark stays."""
        first, last = span
        words = self.words
        if last >= len(words) or not (self._is_gap(first) and self._is_gap(last)):
            return False
        for opening, closing in self.enclosed:
            if not (last <= opening or closing <= first or (first <= opening and closing <= last)):
                return False
        if first == 0:
            return words[last][0].isalnum() or words[last] in "\"'$£€"
        before, after = words[first - 1], words[last]
        # "A" and "an" must still fit, which spelling shows only for some letters.
        fits = {"a": "bcdfgjklmnpqrstvwyz", "an": "aei"}.get(before)
        if fits is not None and (after[0] not in fits or self._is_capitalized(last)):
            return False
        is_unfinished = "and" in words[first : first + 2] and words[last - 1].isalnum() and after.isalnum()
        return not is_unfinished and self._leaves_commas_right(span)

    def _leaves_commas_right(self, span: Span) -> bool:
        first, last = span
        words = self.words
        before, after, ahead = words[first - 1], words[last], words[last + 1 : last + 4]
        if before in ".,;:-–—" and after in ".,;:!?-–—" and (before, after) != (".", ","):
            return False
        if before == "," and after.isalnum() and "," in words[first : last - 1] and words[last - 1] != ",":
            return False  # the aside's closing comma would go without its opening one
        if words[first] == after == "," and words[max(first - 2, 0)] == "the" and self._is_capitalized(first - 1):
            return False  # "the Ferguson, Police Department"
        if before == ",":  # "the Charlottesville, Police Department"
            return not self._is_capitalized(first) or words[first] in FUNCTION_WORDS | TIME_WORDS
        if words[first] == "[":  # "twelve months, [8]"
            return [after, *ahead[:1]] != [",", "["]
        if words[first] == after == "," and ahead:  # the comma that stays must open something: not "a Seattle, native"
            if ahead[0] in _EMPTY_ADVERBS:  # "Park, also felt"
                return False
            is_noun = (
                ahead[0].isalpha() and not ahead[0].endswith(("ing", "ed", "ly")) and ahead[0] not in FUNCTION_WORDS
            )
            return not is_noun or self._is_capitalized(last + 1) or not (SAYING | ALLEGATIONS).isdisjoint(ahead)
        if words[first] == words[last - 1] == ",":  # the closing comma may close an earlier aside as well
            commas = [place for place in range(first) if words[place] == "," and self._is_gap(place)]
            return (len(commas) - (words[0] in _ADVERBIAL_OPENERS | CONNECTIVES and bool(commas))) % 2 == 0
        return True

    def _is_gap(self, place: int) -> bool:
        """Whether there is a break between two words here, rather than within one."""
        if place == 0:
            return True
        position, words = self.positions[place], self.words
        if not self.document.is_glued(position):
            return not (self._is_capitalized(place - 1) and self._is_capitalized(place) and self._in_name(place))
        if words[place] in ",.;:!?":  # but not those of "3,000" and "U.S"
            return place + 1 == len(words) or not (self.document.is_glued(position + 1) and words[place + 1].isalnum())
        return "—" in words[place - 1 : place + 1]

    def _in_name(self, place: int) -> bool:
        before, after = self.words[place - 1 : place + 1]
        return TIME_WORDS.isdisjoint((before, after)) and not (place == 1 and before in CONNECTIVES)

    def _is_capitalized(self, place: int) -> bool:
        return self.document.text[self.document.starts[self.positions[place]]].isupper()

    def _keeps(self, span: Span) -> bool:
        """Whether the claim is the same without the span."""
        first, last = span
        inside = [word for word in self.words[first:last] if word not in _SEPARATORS]
        if not inside:
            return False
        if span in self.clutter or span in self.fillers:
            return True
        if len(inside) == 1 and inside[0] in _EMPTY_ADVERBS:
            return "only" not in self.words  # "not only ... but also"
        if len(inside) == 1 and inside[0] in CONNECTIVES:
            return first == 0 or (inside[0] == "however" and (last - first == 3 or last == len(self.words) - 1))
        may_be_verb = len(inside) == 1 and inside[0] in ORNAMENTS and inside[0].endswith("ing")
        if may_be_verb and self.words[max(first - 1, 0)] not in _DETERMINERS:
            return False  # "seen touching noses", unlike "a touching story"
        if inside == ["immediately"] and self.words[last] in ("before", "after", "prior", "following"):
            return False
        opener = 1 if first == 0 and inside[0] in CONNECTIVES else 0
        if not _PROTECTED.isdisjoint(inside[opener:]):
            return False
        if inside[0] == "who" and not {("it", "was"), ("it", "is")}.isdisjoint(pairwise(self.words[:first])):
            return False  # in "it was Rob, who won", the clause is the claim
        if inside[0] == "and" and "when" in inside:
            return False  # in "tested and screened when hired", it limits both
        if inside[0] == "and" and "and" in self.words[max(first - 3, 0) : first]:
            return False  # "it was slow and more money and time were needed"
        if span in self.brackets:
            return self._is_remark(span)
        if self._is_aside(span, inside):
            if self._describes_speaker(span, inside):
                return False
            return first < 2 or self.words[first - 2] not in MONTHS or not inside[0].isdigit()  # "March 3, 2010"
        if inside[-1] in ROLES | {"old"} and inside[0] not in _ADVERBIAL_OPENERS:
            # A speaker's role is part of the attribution.
            beside = self.words[max(first - 1, 0) : first] + self.words[last + 2 : last + 3]
            return SAYING.isdisjoint(beside) and "according" not in self.words[:first]
        rest = self.words[:first] + self.words[last:]
        if not _SCOPED.isdisjoint(rest) or any(map(is_extreme, rest)):
            return False
        return not self._may_limit(inside) or all(first <= place < last for place in self._quantities)

    def _may_limit(self, inside: list[str]) -> bool:
        """A further clause or event limits no count, but "in six games" or "last year" does, and anything a measure."""
        if inside[0] == "and" or (len(inside) == 1 and inside[0] in ORNAMENTS):
            return False
        tells_event = len(inside) > 4 and (inside[0] in _EVENT_OPENERS or inside[0].endswith("ing"))
        is_measured = "%" in self.words or "percent" in self.words or "cent" in self.words
        return (
            not tells_event or is_measured or not _DURATIONS.isdisjoint(inside) or inside[0] in ("during", "following")
        )

    def _is_remark(self, span: Span) -> bool:
        """Whether a bracket only points elsewhere or adds a remark.

        "(in adults)" and "(95% CI 2 to 4)" limit the sentence, "[he]" is part of it, and "(CVD)" defines a name.
        """
        first, last = span
        if first == 0 or self.words[first - 1] in FUNCTION_WORDS:
            return False
        text = self._text(span)
        if _CITATION.fullmatch(text):
            return text[0] == "[" or not text[1].isdigit() or self.words[last] in ".,;"  # "(1) eat, (2) sleep"
        if _CONVERSION.fullmatch(text):
            return True
        inside = self.words[first + 1 : last - 1]
        is_plain = text[0] == "(" and not any(map(is_number, inside)) and any(len(word) > 3 for word in inside)
        is_name = " " not in text or (len(inside) == 2 and len(inside[1]) == 1)  # "(group A)"
        return is_plain and not is_name and inside[0] not in _ADVERBIAL_OPENERS | {"per", "adjusted", "defined"}

    def _is_aside(self, span: Span, inside: list[str]) -> bool:
        """Whether the span is set off by commas and describes a noun, which cannot limit the rest."""
        first, last = span
        is_closed = self.words[last - 1] in _SEPARATORS or not self.words[last][0].isalnum()
        if self.words[first] not in _SEPARATORS or not is_closed or inside[0] in _ADVERBIAL_OPENERS:
            return False
        # A participle or an adverb may belong to the verb instead.
        return inside[0] in _ASIDE_OPENERS or not inside[0].endswith(("ing", "ed", "ly")) or inside[0] == "aged"

    def _describes_speaker(self, span: Span, inside: list[str]) -> bool:
        """Whether an aside says who is speaking, as in "said Jo Marsh, a lawyer for the club". An age does not."""
        first, last = span
        if inside[0] in ("who", "whose", "which", "where", "aged") or inside[0].isdigit():
            return False
        before = self.words[max(first - _LONGEST_NAME - 2, 0) : first]
        is_named_last = "according" in before or any(
            comma == "," and verb in SAYING for comma, verb in pairwise(w for w in before if w not in "\"'")
        )
        return is_named_last or not (SAYING | ALLEGATIONS).isdisjoint(self.words[last : last + 1])

    @cached_property
    def _quantities(self) -> list[int]:
        """The places of numbers, other than ages and dates."""
        words = ["", "", *self.words, "", "", "", ""]
        places = []
        for place, word in enumerate(self.words):
            if is_number(word):
                before, after = words[place + 1], words[place + 3 : place + 7]
                is_age = after[:3] == ["-", "year", "-"] or (before == after[0] == "," and len(word) == 2)
                is_year = len(word) == 4 and word[:2] in ("19", "20") and before in FUNCTION_WORDS | MONTHS
                if not (is_age or is_year or before in MONTHS):
                    places.append(place)
        return places

    def _text(self, span: Span) -> str:
        return self.document.quote(self.positions.start + span[0], self.positions.start + span[1])
