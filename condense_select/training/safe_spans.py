"""Rules over a spaCy dependency parse that mark the spans which a sentence can lose and stay grammatical.

They label the span scorer's training data, so no parser runs at inference. Whether losing a span would change the
sentence's claim is checked later, on the words themselves, by `text/claims.py`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..text.vocabulary import CONNECTIVES, word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Span = tuple[int, int]  # tokens, from the first up to the last

_SEPARATORS = word_set(", - -- – —")
_SAYING = word_set("say tell add report announce confirm reveal explain note show find admit claim hear")
_COMPLEMENTS = word_set("dobj attr acomp xcomp ccomp oprd agent")
_NEEDS_A_PLACE = word_set(
    "be put place keep leave spend set take have hold find locate base get make play invest involve include use see"
)
_FILLER_ADVERBS = word_set("also actually really already finally eventually recently currently simply subsequently")
_TIMES = word_set(
    """monday tuesday wednesday thursday friday saturday sunday january february march april june july august september
    october november december yesterday today tonight morning afternoon evening night weekend"""
)
_PERIODS = word_set("week month year season summer winter")
_CLOCK_OR_YEAR = re.compile(r"(?:19|20)\d\d|[\d.:]*[ap]\.?m\.?")
_CIRCUMSTANCES = word_set("after following despite amid")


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
        if token.lower_ in _FILLER_ADVERBS or (opened and closed and token.lower_ == "however"):
            yield span
    elif _is_time(token) or _is_place(token, last >= end):
        yield span
    elif _is_circumstance(token, opened):
        fronted = first == 0 and closed and not any(c.pos_ == "PRON" for c in head.children if "subj" in c.dep_)
        if fronted or (first > head.i and closed and _stands_without(head, token)):
            yield span
    elif token.dep_ == "conj" and _is_verb(token) and _is_asserted(head) and last >= end:
        joiner = _trim(sentence, (0, first))[1] - 1
        # "A, B and C" would be left as "A, B", and "tried and failed" as "tried".
        if sentence[joiner].lower_ == "and" and head.dep_ != "conj" and _stands_without(head, token):
            yield joiner, last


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
    """When a past event happened. The time of a future one is usually the point of the sentence."""
    if token.dep_ == "prep" and token.lower_ in ("on", "in", "at"):
        noun = next((child for child in token.children if child.dep_ == "pobj"), None)
    else:
        noun = token if token.dep_ == "npadvmod" else None
    if noun is None or not _is_verb(token.head) or token.right_edge.i - token.left_edge.i > 6:
        return False
    pointed_at = any(child.lower_ in ("last", "this") for child in noun.children)
    named = noun.lower_ in _TIMES or (noun.lower_ in _PERIODS and pointed_at) or _CLOCK_OR_YEAR.fullmatch(noun.lower_)
    repeated = any(child.lower_ in ("every", "each", "all", "a", "per") for child in noun.children)
    in_main_clause = _is_asserted(token.head) or token.right_edge.i >= len(token.doc) - 2
    return (
        bool(named) and not repeated and in_main_clause and _is_past(token.head) and _stands_without(token.head, token)
    )


def _is_place(token: Token, is_last: bool) -> bool:
    """Where a past event happened, or where one particular thing is, by name."""
    if token.dep_ != "prep" or token.lower_ not in ("in", "at", "near"):
        return False
    if not any(child.dep_ == "pobj" and child.pos_ == "PROPN" for child in token.children):
        return False
    head = token.head
    if _is_verb(head):
        has_object = any(child.dep_ == "dobj" and child.i < token.i for child in head.children)
        return has_object and _is_asserted(head) and _is_past(head) and head.lemma_ not in _NEEDS_A_PLACE
    particular = head.tag_ == "NNP" or any(child.dep_ == "poss" or child.lower_ == "a" for child in head.children)
    return is_last and head.dep_ == "pobj" and head.tag_ in ("NN", "NNP") and particular


def _is_circumstance(token: Token, opened: bool) -> bool:
    """What came before, with or after a past event."""
    if not _is_asserted(token.head):
        return False
    if token.dep_ == "prep":
        is_with = token.lower_ == "with" and opened
        return (token.lower_ in _CIRCUMSTANCES or is_with or token.lower_ in ("during", "before")) and _is_past(
            token.head
        )
    if token.dep_ != "advcl":
        return False
    opening = token.doc[_trim(token.doc, (token.left_edge.i, token.i + 1))[0]]
    if opening == token:
        return token.tag_ == "VBG" and (opened or token.i == 0)
    return opening.lower_ in ("after", "while", "because") and _is_past(token.head)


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
