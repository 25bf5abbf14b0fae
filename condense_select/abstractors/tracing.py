"""Traces a rewritten sentence back to its source, and rejects it if it says something that the source does not."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..text.candidate import GENERATED, Candidate, compression_level, runs
from ..text.claims import QUALIFIERS
from ..text.document import Document
from ..text.quotations import is_balanced, pair_marks
from ..text.vocabulary import (
    APPROXIMATORS,
    CONNECTIVES,
    FUNCTION_WORDS,
    LINKING_WORDS,
    NEGATIONS,
    ROLES,
    SAYING,
    TIME_WORDS,
    is_extreme,
    is_number,
    word_set,
)

_MIN_WORDS = 5
_LONGEST_QUOTATION = 6  # words
_OPENS_ADVERBIAL = word_set("as with when while after before since although though because despite during in on at for")
_PHRASE_OPENERS = _OPENS_ADVERBIAL | TIME_WORDS | word_set("and who which where amid ahead near from by to through")
_COMPOUND = re.compile(r"[$£€]?\w+(?:(?:[-./]|(?<=\d)[,:](?=\d))\w+)*")
_CANNOT_END = LINKING_WORDS - {".", "says", "said"} | {"but", "or", "his", "their", "its", "who", "which", "-"}


def trace(words: Sequence[str], document_words: Sequence[str], source: Sequence[int]) -> list[int]:
    """Return the position that each word was copied from, or `GENERATED`. Longer copied runs are preferred."""
    places: dict[str, list[int]] = {}
    for place, position in enumerate(source):
        places.setdefault(document_words[position], []).append(place)

    positions: list[int] = []
    reached = 0
    while (index := len(positions)) < len(words):
        best, longest = 0, 0
        for place in places.get(words[index], ()):
            length, limit = 1, min(len(words) - index, len(source) - place)
            while length < limit and words[index + length] == document_words[source[place + length]]:
                length += 1
            if length > longest or (length == longest and best < reached <= place):
                best, longest = place, length
        ends_both = best + longest == len(source) and index + longest == len(words)
        if longest == 0 or (longest == 1 and words[index] in LINKING_WORDS and not ends_both):
            positions.append(GENERATED)
        else:
            positions += source[best : best + longest]
            reached = best + longest
    return positions


def traced_version(
    document: Document, sentence: int, source: Sequence[int], words: list[str], *, level: str | None, checked: bool
) -> Candidate | None:
    """Return a rewrite as a candidate, unless it is checked and fails. Without a level, its length gives one."""
    level = level or compression_level(len(document.positions(sentence)), len(words))
    candidate = Candidate.condensed(document, sentence, words, trace(words, document.words, source), level)
    return candidate if not checked or is_faithful(candidate, document) else None


def is_faithful(candidate: Candidate, document: Document) -> bool:
    """Check a rewritten candidate against the sentences that it copies from."""
    words, positions = candidate.words, candidate.positions
    own = document.positions(candidate.sentence)
    sentences = [candidate.sentence]
    if any(GENERATED < position < own.start for position in positions):
        sentences.append(candidate.sentence - 1)
    if any(position >= own.stop for position in positions):
        sentences.append(candidate.sentence + 1)
    source_words = [word for sentence in sentences for word in document.sentence_words(sentence)]
    copied = [position for position in positions if position != GENERATED]

    return (
        sum(word[0].isalnum() for word in words) >= _MIN_WORDS
        and len(words) < len(source_words) - 1
        and any(position in own and document.words[position][0].isalnum() for position in copied)
        and len(set(copied)) == len(copied)
        and _cuts_at_phrases(candidate, document, copied)
        and QUALIFIERS.intersection(source_words) <= set(words)
        and is_balanced(candidate.text)
        and not _invents(candidate, document, source_words, " ".join(map(document.sentence_text, sentences)))
    )


def can_rewrite(document: Document, sentence: int) -> bool:
    """Rewriting a speech would put words in someone's mouth, or pass them off as fact."""
    text = document.sentence_text(sentence)
    pairing = pair_marks(text)
    quotations = (text[start:end] for start, end in pairing.pairs if text[start] not in "([{")
    return not pairing.unopened + pairing.unclosed and all(q.count(" ") < _LONGEST_QUOTATION for q in quotations)


def _cuts_at_phrases(candidate: Candidate, document: Document, copied: list[int]) -> bool:
    """Whether what the candidate leaves out of its own sentence are whole phrases that it can do without."""
    if candidate.words[-1] not in ".!?\"'" or candidate.words[-2] in _CANNOT_END:
        return False
    own = document.positions(candidate.sentence)
    kept = sorted(position for position in copied if position in own and document.words[position][0].isalnum())
    opening, closing = document.words[own.start : kept[0]], document.words[kept[-1] + 1 : own.stop]
    gaps = [document.words[before + 1 : after] for before, after in pairwise(kept)]
    return (
        _can_drop_opening(opening) and _can_drop_closing(closing, candidate.words) and all(map(_can_drop_inside, gaps))
    )


def _can_drop_opening(dropped: list[str]) -> bool:
    while dropped and dropped[-1] in ("a", "an", "the", '"', "'"):
        dropped = dropped[:-1]
    return not dropped or (dropped[-1] in CONNECTIVES | ROLES | {",", ":"} and SAYING.isdisjoint(dropped))


def _can_drop_closing(dropped: list[str], words: list[str]) -> bool:
    following = next((word for word in dropped if word.isalnum()), None)
    if following is None:
        return True
    if not NEGATIONS.isdisjoint(words) or any(map(is_extreme, words)):
        return False  # "the strongest storm" needs its "since 2013"
    if words[0] in _OPENS_ADVERBIAL and "," not in words:
        return False  # the main clause is still to come
    if dropped[0] == "," and words.count(",") % 2 and words[0] not in _OPENS_ADVERBIAL:
        return False  # and so it is after "Jo Marsh, the mayor"
    if dropped[0] in ("as", "to"):
        return False  # these often complete the verb
    return following in _PHRASE_OPENERS or following.endswith("ing") or not SAYING.isdisjoint(dropped[-3:])


def _can_drop_inside(dropped: list[str]) -> bool:
    if all(word in LINKING_WORDS or not word.isalnum() for word in dropped):
        return True
    if dropped[0] in ",(":
        return dropped[-1] == {",": ",", "(": ")"}[dropped[0]]
    is_phrase = len(dropped) == 1 or dropped[0] in _PHRASE_OPENERS
    return is_phrase and dropped[-1].isalnum() and dropped[-1] not in ("to", "that")


def _invents(candidate: Candidate, document: Document, source_words: list[str], source: str) -> bool:
    """Whether the candidate has a name, a number or a part of a word that its source lacks."""
    novel = set(candidate.words).difference(source_words, LINKING_WORDS)
    if any(is_number(word) or _is_name(word, document) for word in novel):
        return True
    # Splicing can make "3" of "3.5", or "John Jones" of "John Smith and Mary Jones".
    if (
        not (novel | LINKING_WORDS)
        .union(_COMPOUND.findall(source.lower()))
        .issuperset(_COMPOUND.findall(candidate.text.lower()))
    ):
        return True
    positions = candidate.positions
    for first, _ in runs(positions):
        before = document.words[positions[first] - 1] if positions[first] > 0 else ""
        if before in APPROXIMATORS and (is_number(candidate.words[first]) or candidate.words[first] in "$£€"):
            return True
        if first == 0:
            continue
        pair = positions[first - 1], positions[first]
        words = candidate.words[first - 1 : first + 1]
        if GENERATED not in pair and not FUNCTION_WORDS.intersection(words):
            capitals = [document.text[document.starts[position]].isupper() for position in pair]
            if all(capitals) and not source.isupper():
                return True
        # "five" must keep counting what it counted.
        if is_number(words[0]) and words[1][0].isalnum() and words[1] not in FUNCTION_WORDS:
            return True
    return False


def _is_name(word: str, document: Document) -> bool:
    return word not in FUNCTION_WORDS and bool(re.search(rf"[a-z,] {re.escape(word.title())}\b", document.text))
