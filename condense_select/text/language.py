"""Tells English sentences from others, which the English checkpoints must not condense."""

from collections.abc import Iterable

from .document import Document
from .vocabulary import FUNCTION_WORDS, word_set

# Frequent words of other languages in Latin script that are not English words too.
_FOREIGN = word_set(
    """der das und ist nicht ein eine einen mit von zu den dem des auf für sich auch im wird werden nach bei sie wir
    le la les et est un une du dans pour que qui pas sur au aux avec ce cette il elle sont ont été de en se ne à
    el los las y es por con una del para como más pero sus fue ha lo su al
    di che è della per gli nel sono alla dei più não os um uma com da dos foi em ao na
    het een van niet zijn op te voor dat och att det som på är av inte og ikke til er się nie jest w z że ve bir bu için
    yang dan dengan untuk ini itu ja ei oli"""
)
_ENGLISH = FUNCTION_WORDS - word_set(". , a an in on at as to is was so do no i me he her has had am also all")


def english_sentences(document: Document, sentences: Iterable[int]) -> list[int]:
    return [sentence for sentence in sentences if is_english(document.sentence_words(sentence))]


def is_english(words: list[str]) -> bool:
    """English needs positive evidence: a function word of its own, and more of them than of other languages."""
    foreign = sum(map(_FOREIGN.__contains__, words))
    if not "".join(words).isascii():
        foreign += sum(word[0].isalpha() and word[0] > "\u024f" and len(word) > 1 for word in words)
    return sum(map(_ENGLISH.__contains__, words)) > foreign
