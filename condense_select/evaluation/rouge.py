"""ROUGE F1, equal to Google's `rouge-score` on ASCII text. For ROUGE-Lsum, texts hold one sentence a line."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from rouge_score_rs import RougeScorer
from rouge_score_rs.tokenizers import UnicodeTokenizer

ROUGE_TYPES = ("rouge1", "rouge2", "rougeLsum")

_ASCII_LETTER = re.compile("[a-zA-Z]")
_OTHER_LETTER = re.compile(r"[^\W\d_a-zA-Z]")


@cache
def _scorer(types: tuple[str, ...], use_stemmer: bool, any_script: bool) -> RougeScorer:
    return RougeScorer(list(types), use_stemmer=use_stemmer, tokenizer=UnicodeTokenizer() if any_script else None)


def rouge_scores(
    predictions: Sequence[str], references: Sequence[str], types: Sequence[str] = ROUGE_TYPES, use_stemmer: bool = True
) -> np.ndarray:
    """Return F1 from 0 to 1: `(pairs, types)`."""
    predictions, references = list(predictions), list(references)
    scores = _scorer(tuple(types), use_stemmer, False).score_batch(references, predictions)
    # Google's tokenizer drops all that is not a to z or a digit, which would score other scripts as zero.
    for number, reference in enumerate(references):
        if not reference.isascii() and len(_OTHER_LETTER.findall(reference)) > len(_ASCII_LETTER.findall(reference)):
            scores[number] = _scorer(tuple(types), False, True).score(reference, predictions[number])
    return np.array([[score[name].fmeasure for name in types] for score in scores]).reshape(-1, len(types))


def mean_rouge(predictions: Sequence[str], references: Sequence[str], use_stemmer: bool = True) -> dict[str, float]:
    """Return plain means, which unlike bootstrap midpoints are the same every time."""
    if not len(predictions):
        raise ValueError("There are no predictions to score")
    means = rouge_scores(predictions, references, use_stemmer=use_stemmer).mean(0)
    return dict(zip(ROUGE_TYPES, means.tolist(), strict=True))
