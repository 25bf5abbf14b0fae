"""Rules over a spaCy dependency parse that mark the spans which a sentence can lose and stay grammatical.

They label the span scorer's training data, so no parser runs at inference. Whether losing a span would change the
sentence's claim is checked later, on the words themselves, by `text/claims.py`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..text.vocabulary import CONNECTIVES, ORNAMENTS, ROLES, word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Span = tuple[int, int]  # tokens, from the first up to the last

_SEPARATORS = word_set(", - -- – —")
_SAYING = word_set("say tell add report announce confirm reveal explain note show find admit claim hear insist")
_COMPLEMENTS = word_set("dobj attr acomp xcomp ccomp oprd agent")
_NEEDS_A_PLACE = word_set(
    "be put place keep leave spend set have hold find locate base get invest involve include use see stay live"
)
_TIMES = word_set(
    """monday tuesday wednesday thursday friday saturday sunday january february march april june july august september
    october november december yesterday today tonight morning afternoon evening night weekend"""
)
_PERIODS = word_set("week month year season summer winter")
_CLOCK_OR_YEAR = re.compile(r"(?:19|20)\d\d|[\d.:]*[ap]\.?m\.?")
_CIRCUMSTANCES = word_set("after following despite amid during")
_SETTINGS = word_set(
    """home house flat apartment hotel restaurant bar pub club school university college hospital court prison station
    airport park street road beach stadium ground city town village centre center shop store garden kitchen bedroom
    match game final clash draw win victory defeat league season tournament race ceremony conference meeting event
    party festival hearing interview statement speech attack crash accident incident raid website page"""
)


def safe_spans(sentence: Doc) -> list[tuple[int, int]]:
    """Return the character ranges that can go, each with the commas that must go with it."""
    roots = [token for token in sentence if token.dep_ == "ROOT"]
    if len(roots) != 1 or not _is_verb(roots[0]) or not _has(roots[0], "nsubj", "nsubjpass", "expl", "csubj"):
        return []
    end = len(sentence) - 1  # the final mark stays
    phrases = {_trim(sentence, span) for token in sentence for span in _phrases(token, end)}
    phrases = {(first, last) for first, last in phrases if first < last <= end}

    # The abstractor never deletes two spans that touch, so each run of phrases is a span of its own.
    runs = set(phrases)
    for first, last in sorted(phrases):
        before = first - 1 if first and sentence[first - 1].text in _SEPARATORS else first
        runs |= {(start, last) for start, stop in runs if stop in (first, before)}
    spans = filter(None, (_with_separators(sentence, run, phrases) for run in runs))
    return sorted({(sentence[first].idx, sentence[last - 1].idx + len(sentence[last - 1])) for first, last in spans})


def _phrases(token: Token, end: int) -> Iterator[Span]:
    sentence, head = token.doc, token.head
    first, last = span = _trim(sentence, (token.left_edge.i, token.right_edge.i + 1))
    if first >= last:
        return
    opened = first > 0 and sentence[first - 1].text in _SEPARATORS
    closed = last >= end or sentence[last].text in _SEPARATORS

    is_connective = span == (0, 1) and token.lower_ in CONNECTIVES and head.dep_ == "ROOT"
    if is_connective or (opened and closed and _is_aside(token, last)):
        yield span
    elif token.dep_ == "advmod" and last - first == 1 and _is_asserted(head):
        if token.lower_ in ORNAMENTS or (opened and closed and token.lower_ == "however"):
            yield span
    elif token.dep_ == "amod" and token.lower_ in ORNAMENTS:
        if last - first == 1 and not opened and not closed and head.pos_ in ("NOUN", "PROPN") and head.lower_ != "one":
            yield span
    elif token.dep_ == "amod" and sentence[first:last].text.lower().endswith("-year-old"):
        if head.i > token.i and head.pos_ == "PROPN":
            yield span
    elif token.lower_ in ROLES and token.dep_ in ("compound", "nmod"):
        yield from _role(token)
    elif _is_time(token) or _is_place(token, last >= end or sentence[last].pos_ in ("ADP", "SCONJ")):
        yield span
    elif _is_circumstance(token, opened):
        verb = _verb_above(token) or head
        fronted = first == 0 and closed and not any(c.pos_ == "PRON" for c in verb.children if "subj" in c.dep_)
        if (
            fronted
            or (first > verb.i and closed and _stands_without(verb, token))
            or (opened and closed and first < verb.i)
        ):
            yield span
    elif token.dep_ == "conj" and _is_verb(token) and _is_asserted(head) and last >= end:
        joiner = _trim(sentence, (0, first))[1] - 1
        # "A, B and C" would be left as "A, B", and "tried and failed" as "tried".
        if sentence[joiner].lower_ == "and" and head.dep_ != "conj" and _stands_without(head, token):
            yield joiner, last


def _role(token: Token) -> Iterator[Span]:
    """All that comes before a person's full name: "former Leeds captain" in "former Leeds captain Jo Marsh"."""
    name = token.doc[token.i + 1 : token.i + 3]
    surname = token.head if token.head.dep_ != "compound" else token.head.head
    is_name = len(name) == 2 and all(
        part.pos_ == "PROPN" and part.is_alpha and part.lower_ not in ROLES for part in name
    )
    if is_name and surname.i == token.i + 2 and surname.dep_ in ("nsubj", "nsubjpass", "dobj", "pobj"):
        yield surname.left_edge.i, token.i + 1


def _is_aside(token: Token, last: int) -> bool:
    """An apposition, or a clause or phrase that only adds to a noun."""
    head = token.head
    if token.dep_ == "appos" or (token.like_num and token.dep_ in ("npadvmod", "nummod", "amod") and head.i < token.i):
        following = token.doc[last : last + 2].text.lower().split()
        in_a_list = _has(token, "conj", "cc") or _has(head, "conj") or "and" in following or "or" in following
        return not in_a_list and head.pos_ in ("NOUN", "PROPN") and head.dep_ != "appos"
    if token.dep_ in ("relcl", "advcl") and _is_verb(token):
        opening = token.doc[_trim(token.doc, (token.left_edge.i, last))[0]]
        return opening.lower_ in ("who", "which", "whose", "where")
    if token.dep_ == "acl":
        return token.tag_ in ("VBN", "VBG")
    return token.dep_ == "prep" and token.lower_ in ("from", "of", "including") and head.pos_ in ("NOUN", "PROPN")


def _is_time(token: Token) -> bool:
    """When a particular event happens."""
    if token.dep_ == "prep" and token.lower_ in ("on", "in", "at"):
        noun = _object(token)
    else:
        noun = token if token.dep_ == "npadvmod" else None
    if noun is None or token.right_edge.i - token.left_edge.i > 6:
        return False
    pointed_at = any(child.lower_ in ("last", "this") for child in noun.children)
    named = noun.lower_ in _TIMES or (noun.lower_ in _PERIODS and pointed_at) or _CLOCK_OR_YEAR.fullmatch(noun.lower_)
    if not named or any(child.lower_ in ("every", "each", "all", "a", "per") for child in noun.children):
        return False
    verb, is_last = _verb_above(token), token.right_edge.i >= len(token.doc) - 2
    if verb is None or not (is_last or (verb == token.head and _is_asserted(verb))):
        return False
    # With nothing else to say, the time of an event to come is the point of the sentence.
    return _stands_without(verb, token) and (_is_past(verb) or (is_last and _has(verb, "dobj")))


def _is_place(token: Token, ends_phrase: bool) -> bool:
    """Where a particular event happens. "In adults" and "in the control group" are no places."""
    noun = _object(token) if token.dep_ == "prep" and token.lower_ in ("in", "at", "near", "outside") else None
    if noun is None or noun.tag_ not in ("NN", "NNP") or not (noun.pos_ == "PROPN" or noun.lower_ in _SETTINGS):
        return False
    head = token.head
    if _is_verb(head):
        filled = any(child.dep_ in ("dobj", "agent", "prep") and head.i < child.i < token.i for child in head.children)
        is_event = _is_past(head) or _has_named_subject(head)
        return filled and is_event and (ends_phrase or _is_asserted(head)) and head.lemma_ not in _NEEDS_A_PLACE
    is_setting = head.tag_ == "NNP" or (head.tag_ == "NN" and head.lower_ in _SETTINGS)
    return (
        ends_phrase and head.dep_ in ("pobj", "dobj") and is_setting and _has(head, "det", "poss", "compound", "amod")
    )


def _is_circumstance(token: Token, opened: bool) -> bool:
    """What comes before, with or after a particular event, or what it is for."""
    verb = _verb_above(token) if token.dep_ == "prep" else token.head
    while verb is not None and verb.dep_ == "xcomp":
        verb = verb.head
    if verb is None or not _is_asserted(verb) or not (_is_past(verb) or _has_named_subject(verb) or opened):
        return False
    opening = token.doc[_trim(token.doc, (token.left_edge.i, token.i + 1))[0]]
    if token.i + 2 >= len(token.doc) and token.dep_ != "advcl":
        return False
    if token.dep_ == "prep":
        is_with = token.lower_ == "with" and opened
        is_part = token.doc[token.i : token.i + 3].text.lower() == "as part of"
        is_next = token.lower_ == "before" and token.nbor().tag_ == "VBG"
        return opening == token and (token.lower_ in _CIRCUMSTANCES or is_with or is_part or is_next)
    if token.dep_ == "advmod":
        return opening == token and token.lower_ == "ahead" and _has(token, "prep")
    if token.dep_ != "advcl":
        return False
    if opening == token:
        return token.tag_ == "VBG" and (opened or token.i == 0)
    if opening.lower_ == "as":  # "as he left", but not "as expected" or "as if"
        return (
            _has(token, "nsubj", "nsubjpass")
            and token.doc[min(opening.i + 1, token.i)].pos_ != "SCONJ"
            and token.doc[opening.i - 1].pos_ != "ADJ"
        )
    if opening.lower_ == "to":  # a purpose, unlike the "to" of "urged him to go" and "took a year to build"
        has_place = any(child.dep_ == "prep" and child.i < token.i for child in token.head.children)
        return opening.i + 1 == token.i and has_place and token.head.lemma_ not in _NEEDS_A_PLACE | {"take", "need"}
    if opening.lower_ == "when":
        return token.i > verb.i and verb.lemma_ != "be" and _is_past(verb) and _is_past(token)
    return opening.lower_ in ("after", "while", "because")


def _object(preposition: Token) -> Token | None:
    return next((child for child in preposition.children if child.dep_ == "pobj"), None)


def _verb_above(token: Token) -> Token | None:
    """Parsers often hang a closing phrase on the nearest noun, though it belongs to the verb."""
    return next(filter(_is_verb, token.ancestors), None)


def _has_named_subject(verb: Token) -> bool:
    return any("subj" in child.dep_ and child.pos_ == "PROPN" for child in verb.children)


def _is_asserted(verb: Token) -> bool:
    """Whether the sentence states this verb's clause, itself or through a speaker."""
    if not _is_verb(verb):
        return False
    if verb.dep_ == "conj" or (verb.dep_ == "ccomp" and verb.head.lemma_ in _SAYING):
        return _is_asserted(verb.head)
    return verb.dep_ == "ROOT"


def _is_past(verb: Token) -> bool:
    helpers = [child for child in verb.children if child.dep_ in ("aux", "auxpass")]
    if not helpers:
        return verb.tag_ == "VBD" or (verb.tag_ in ("VBG", "VBN") and verb.dep_ != "ROOT" and _is_past(verb.head))
    return helpers[0].tag_ == "VBD" or (helpers[0].lower_ in ("has", "have") and verb.tag_ == "VBN")


def _stands_without(verb: Token, phrase: Token) -> bool:
    """Whether the verb has something more to say than this phrase."""
    if verb.lemma_ == "take" and any(child.lower_ == "place" for child in verb.children):
        return False
    if verb.lemma_ in ("come", "happen", "occur", "begin", "start", "end", "bear"):
        return False
    others = [child for child in verb.children if child != phrase]
    has_earlier_phrase = any(child.dep_ == "prep" and verb.i < child.i < phrase.i for child in others)
    return has_earlier_phrase or any(child.dep_ in _COMPLEMENTS for child in others)


def _with_separators(sentence: Doc, span: Span, phrases: set[Span]) -> Span | None:
    first, last = span
    opened, closed = first > 0 and sentence[first - 1].text in _SEPARATORS, sentence[last].text in _SEPARATORS
    if first == 0:
        return 0, last + closed
    if not opened:
        return span
    if last == len(sentence) - 1:
        return first - 1, last
    if not closed:
        return span
    if (sentence[first - 1].text == ",") != (sentence[last].text == ","):
        return (first - 1, last) if sentence[first - 1].text == "," else None
    # The closing comma stays if something else needs it: another aside, or the clause that follows.
    following = sentence[last + 1]
    beside_another = any(stop == first - 1 or start == last + 1 for start, stop in phrases)
    verb = following if following.dep_ not in ("aux", "auxpass", "advmod", "neg") else following.head
    ends_subject = _is_verb(verb) and any("subj" in c.dep_ and c.i < first for c in verb.children)
    goes_on = ends_subject or following.dep_ in ("prep", "cc", "agent") or following.tag_ == "TO"
    needs_comma = beside_another or not goes_on or following.lower_ == "according"
    return first - 1, last + (not needs_comma or (sentence[last].text != "," and not beside_another))


def _trim(sentence: Doc, span: Span) -> Span:
    first, last = span
    while first < last and sentence[first].text in _SEPARATORS:
        first += 1
    while first < last and (sentence[last - 1].text in _SEPARATORS or last == len(sentence)):
        last -= 1
    return first, last


def _is_verb(token: Token) -> bool:
    return token.pos_ in ("VERB", "AUX")


def _has(token: Token, *dependencies: str) -> bool:
    return any(child.dep_ in dependencies for child in token.children)
