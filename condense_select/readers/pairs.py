"""Puts a document and its reference summaries into the one form that training and evaluation read."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..text.splitting import sentence_ranges

TEXT_COLUMNS = ("article", "document", "text", "dialogue", "report", "source")
SUMMARY_COLUMNS = ("highlights", "abstract", "summary", "target", "summaries", "reference", "references")

_LONGEST_BULLET = 50  # words
_TREEBANK_SPELLING = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "``": '"', "''": '"', "`": "'"}
_TREEBANK_SPACE = re.compile(r" (?=[,.;:!?%)\]]|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b)|(?<=[(\[$£]) ")
_SPLIT_HYPHEN = re.compile(r"(?<=\w) - (?=\w)")
_QUOTATION = re.compile(r"""(?<!\S)(["'‘“]) ([^"\n]*?) (\1|[’”])(?!\S)""")


class Pair(NamedTuple):
    text: str
    split: str  # how to find its sentences
    references: list[str]  # each with one sentence a line


def is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(re.search(r"[^\W_]", value))


def references_of(cell: Any) -> list[str]:
    """A cell holds one reference, or a list of them."""
    return list(filter(is_text, cell if isinstance(cell, list) else [cell]))


def prepare_pair(text: str, references: Sequence[str]) -> Pair:
    # Research corpora often come lower-cased and tokenised, one sentence a line.
    tokenised = text.islower() and " .\n" in text
    if tokenised:
        text, references = untokenize(text), list(map(untokenize, references))
    return Pair(text, "lines" if tokenised else "sentences", list(map(one_sentence_a_line, references)))


def one_sentence_a_line(summary: str) -> str:
    """Short lines are bullet points, which ROUGE-Lsum takes as they are. Anything else is prose."""
    lines = summary.strip().splitlines()
    if len(lines) == 1 or any(len(line.split()) > _LONGEST_BULLET for line in lines):
        return "\n".join(line[start:end] for line in lines for start, end in sentence_ranges(line))
    return summary


def untokenize(text: str) -> str:
    for token, mark in _TREEBANK_SPELLING.items():
        text = text.replace(token, mark)
    return _SPLIT_HYPHEN.sub("-", _TREEBANK_SPACE.sub("", _QUOTATION.sub(r"\1\2\3", text)))
