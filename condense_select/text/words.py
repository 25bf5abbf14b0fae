"""What counts as a word, and the stems by which words are compared."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from .vocabulary import FUNCTION_WORDS

# The units of both ROUGE and WordPiece, so raw text and tokenised corpora look alike to the models.
# An accent may be a character of its own, as in text from PDF files and macOS.
WORD = re.compile(r"(\w[\w\u0300-\u036f]*|[^\w\s])")

_PLAIN_MARKS = {"’": "'", "‘": "'", "“": '"', "”": '"'}


def normalize(words: list[str]) -> list[str]:
    """Lower-case the words, join accents to their letters, and straighten quotation marks."""
    joined = unicodedata.normalize("NFC", " ".join(words)).lower().encode(errors="replace").decode()
    for curly, plain in _PLAIN_MARKS.items():
        joined = joined.replace(curly, plain)
    return joined.split(" ") if words else []


def split_words(text: str) -> list[str]:
    return normalize(WORD.findall(text))


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """Return a normalized word's Porter stem, or an empty string for punctuation."""
    if not word[0].isalnum():
        return ""
    # A stemmer must not be shared between threads, and costs less than a microsecond to make.
    return Stemmer.Stemmer("porter", 0).stemWord(word) if len(word) > 3 else word


def stems(words: list[str]) -> list[str]:
    """Return the stems that ROUGE would count: punctuation has none."""
    return list(filter(None, map(stem, words)))


def content_stems(words: list[str]) -> list[str]:
    return stems([word for word in words if word not in FUNCTION_WORDS and word != "s"])
