"""Finds the blocks of running text: paragraphs, headings and list items, without their markers."""

import re
from collections.abc import Iterator
from itertools import pairwise

Range = tuple[int, int]

_LINE = re.compile(r"[^\r\n\f\u2028\u2029]+")
_BREAK = re.compile(r"\r\n|[\r\n\u2028]")
_BULLET, _NUMBER = r"[-*+•◦▪‣]", r"\(?\d{1,2}[.)]"
_MARKER = re.compile(rf"[\s\ufeff]*(?:>\s*)*(?:(?P<heading>#{{1,6}})\s+|(?P<item>{_BULLET}|{_NUMBER})\s+)?")
_ITEM_MARKER_BEFORE = re.compile(rf"(?:{_BULLET}|(?m:^)\s*{_NUMBER})\s+$")
_INLINE_BULLET = re.compile(r"[•◦▪‣](?<=\s.)")
_NOT_PROSE = re.compile(r"\s*(?:\|.*\||[-=*_|:\s]{3,})\s*")  # a table row or a rule
_FENCE = re.compile(r"\s*(?:```|~~~)[\w+-]*\s*")
# Wrapping with a proportional font leaves lines of uneven length, but none this much shorter than the longest.
_FULL_LINE = 0.7


def lines(text: str) -> list[Range]:
    return [match.span() for match in _LINE.finditer(text) if not match.group().isspace()]


def blocks(text: str) -> Iterator[Range]:
    """Yield the ranges that no sentence crosses. Line breaks that only wrap a paragraph are inside them."""
    for start, end in _blocks_of_lines(text):
        for bullet in _INLINE_BULLET.finditer(text, start, end):  # a list that has lost its line breaks
            yield start, bullet.start()
            start = bullet.end()
        yield start, end


def opens_list_item(text: str, start: int) -> bool:
    return bool(_ITEM_MARKER_BEFORE.search(text, max(start - 12, 0), start))


def _blocks_of_lines(text: str) -> Iterator[Range]:
    cased = not text.islower()
    for paragraph in _paragraphs(text):
        rows = [text[start:end].rstrip() for start, end in paragraph]
        # A lone word, such as a long address, overflows the width that the rest was wrapped to.
        width = max((len(row) for row in rows if " " in row.strip()), default=0)
        marker = _marker(text, paragraph[0])
        for (above, row), (previous, line) in zip(pairwise(rows), pairwise(paragraph), strict=True):
            following = _marker(text, line)
            first_word = row.split(None, 1)[0]
            stopped_short = len(above) + 1 + len(first_word) <= _FULL_LINE * width
            listed = following["item"] and (marker["item"] or above.endswith((":", ".")))
            if (
                marker["heading"]
                or following["heading"]
                or listed
                or (stopped_short and not (cased and first_word[0].islower()))
            ):
                yield marker.end(), previous[1]
                marker = following
        yield marker.end(), paragraph[-1][1]


def _marker(text: str, line: Range) -> re.Match[str]:
    match = _MARKER.match(text, *line)
    assert match  # every part of the pattern is optional
    return match


def _paragraphs(text: str) -> Iterator[list[Range]]:
    """Group lines that follow each other directly, leaving out Markdown's code, tables and rules."""
    all_lines = lines(text)
    fences = [number for number, line in enumerate(all_lines) if _FENCE.fullmatch(text, *line)]
    code = {number for first, last in zip(fences[::2], fences[1::2], strict=False) for number in range(first, last + 1)}
    paragraph: list[Range] = []
    for number, line in enumerate(all_lines):
        if number in code or _NOT_PROSE.fullmatch(text, *line):
            continue
        if paragraph and not _BREAK.fullmatch(text, paragraph[-1][1], line[0]):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph
