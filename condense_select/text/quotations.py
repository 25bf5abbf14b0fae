"""Pairs up quotation marks and brackets."""

import re
from typing import NamedTuple

_MARK = re.compile(r"[\"“”'‘’()\[\]{}]")
_KIND = {mark: kind for kind in ('"“”', "'‘’", "()", "[]", "{}") for mark in kind}
_BEFORE_OPENING = " ([{-–—:\"“'‘"
_ELISION = re.compile(r"\d\d(?:s|\b)|(?:em|til|n)\b")  # '80s, rock 'n' roll


class Pairing(NamedTuple):
    """Offsets into the text."""

    pairs: list[tuple[int, int]]
    unopened: list[int]
    unclosed: list[int]


def pair_marks(text: str) -> Pairing:
    pairs, unopened = [], []
    opened: list[int] = []
    for match in _MARK.finditer(text):
        at, mark = match.start(), match.group()
        kind = _KIND[mark]
        before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
        if kind[0] in "([{":
            opens = mark == kind[0]
        elif (before.isalnum() and after.isalnum()) or (before.isspace() and after.isspace()):
            continue  # an apostrophe, or a tokenised mark that could face either way
        else:
            opens = (before.isspace() or before in _BEFORE_OPENING) and not after.isspace() and after not in ".,;)"
            if opens and kind[0] == "'" and _ELISION.match(text, at + 1):
                continue
        if opens:
            opened.append(at)
        elif opened and _KIND[text[opened[-1]]] == kind:
            pairs.append((opened.pop(), at))
        elif not (kind[0] == "'" and before in "sSn") and not (kind[0] == '"' and before.isdigit()):  # boys', 6"
            unopened.append(at)
    return Pairing(pairs, unopened, opened)


def is_balanced(text: str) -> bool:
    """Whether every quotation mark and bracket has its partner."""
    pairing = pair_marks(text)
    return not pairing.unopened and not pairing.unclosed
