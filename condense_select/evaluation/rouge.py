"""ROUGE (Lin, 2004), equal to Google's `rouge-score` on ASCII text. For ROUGE-Lsum, texts hold one sentence a line.

What `rouge-score` lacks follows the Perl script: ROUGE-SU4, and how several references combine.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from rouge_score_rs import RougeScorer
from rouge_score_rs.tokenizers import DefaultTokenizer, Tokenizer, UnicodeTokenizer

from ..configuration import check_choice

ROUGE_TYPES = ("rouge1", "rouge2", "rougeLsum")
ALL_ROUGE_TYPES = (*(f"rouge{n}" for n in range(1, 10)), "rougeL", "rougeLsum", "rougeSU4")
MEASURES = ("precision", "recall", "f1")
MULTI_REFERENCE = ("average", "best")

References = Sequence[str | Sequence[str]]  # for each prediction, one or several

_ASCII_LETTER = re.compile("[a-zA-Z]")
_OTHER_LETTER = re.compile(r"[^\W\d_a-zA-Z]")
_MOST_SKIPPED = 4


def rouge_measures(
    predictions: Sequence[str],
    references: References,
    types: Sequence[str] = ROUGE_TYPES,
    use_stemmer: bool = True,
    multi_reference: str = "average",
) -> np.ndarray:
    """Return precision, recall and F1 from 0 to 1: `(predictions, types, 3)`.

    Args:
        multi_reference: "average" pools the matches with all references, and "best" takes that of highest recall.
    """
    check_choice("multi_reference", multi_reference, MULTI_REFERENCE)
    for name in types:
        check_choice("A ROUGE type", name, ALL_ROUGE_TYPES)
    groups = [[own] if isinstance(own, str) else list(own) for own in references]
    if len(groups) != len(predictions) or not all(groups):
        raise ValueError(f"{len(predictions)} predictions need references, and {sum(map(bool, groups))} have any")
    written = [prediction for prediction, own in zip(predictions, groups, strict=True) for _ in own]
    wanted = list(chain.from_iterable(groups))

    # Google's tokenizer drops all that is not a to z or a digit, which would score other scripts as zero.
    is_foreign = np.fromiter(map(_is_in_other_script, wanted), bool, len(wanted))
    scores = np.zeros((len(wanted), len(types), 2))
    for foreign in np.unique(is_foreign).tolist():
        numbers = np.flatnonzero(is_foreign == foreign).tolist()
        pairs = [written[number] for number in numbers], [wanted[number] for number in numbers]
        scores[numbers] = _precision_and_recall(*pairs, types, _tokenizer(use_stemmer, foreign))
    if len(wanted) > len(groups):
        own_scores = np.split(scores, np.cumsum(list(map(len, groups)))[:-1])
        scores = np.stack([_combine(*pair, types, multi_reference) for pair in zip(own_scores, groups, strict=True)])
    return np.dstack([scores, 2 * scores.prod(2) / np.maximum(scores.sum(2), 1e-12)])


def rouge_scores(
    predictions: Sequence[str], references: References, types: Sequence[str] = ROUGE_TYPES, use_stemmer: bool = True
) -> np.ndarray:
    """Return F1 from 0 to 1: `(predictions, types)`."""
    return rouge_measures(predictions, references, types, use_stemmer)[..., 2]


def mean_rouge(
    predictions: Sequence[str],
    references: References,
    use_stemmer: bool = True,
    rouge_types: Sequence[str] = ROUGE_TYPES,
    measure: str = "f1",
    multi_reference: str = "average",
) -> dict[str, float]:
    """Return plain means, which unlike bootstrap midpoints are the same every time."""
    check_choice("measure", measure, MEASURES)
    if not len(predictions):
        raise ValueError("There are no predictions to score")
    means = rouge_measures(predictions, references, rouge_types, use_stemmer, multi_reference).mean(0)
    return dict(zip(rouge_types, means[:, MEASURES.index(measure)].tolist(), strict=True))


def _is_in_other_script(text: str) -> bool:
    return not text.isascii() and len(_OTHER_LETTER.findall(text)) > len(_ASCII_LETTER.findall(text))


@cache
def _tokenizer(use_stemmer: bool, any_script: bool) -> Tokenizer:
    return UnicodeTokenizer() if any_script else DefaultTokenizer(use_stemmer)


@cache
def _scorer(types: tuple[str, ...], tokenizer: Tokenizer) -> RougeScorer:
    return RougeScorer(list(types), tokenizer=tokenizer)


def _precision_and_recall(
    predictions: list[str], references: list[str], types: Sequence[str], tokenizer: Tokenizer
) -> np.ndarray:
    native = tuple(name for name in types if name != "rougeSU4")
    scores = _scorer(native, tokenizer).score_batch(references, predictions) if native else [{} for _ in references]
    if "rougeSU4" in types:
        for own, *texts in zip(scores, predictions, references, strict=True):
            written, wanted = (_skip_units(tokenizer.tokenize(text)) for text in texts)
            matches = sum(min(written[unit], wanted[unit]) for unit in written.keys() & wanted.keys())
            own["rougeSU4"] = matches / max(written.total(), 1), matches / max(wanted.total(), 1)
    return np.array([[own[name][:2] for name in types] for own in scores])


def _skip_units(tokens: list[str]) -> Counter:
    """Count pairs with few tokens between them, and single tokens. The Perl script leaves out the last of those."""
    pairs = (zip(tokens, tokens[step:], strict=False) for step in range(1, _MOST_SKIPPED + 2))
    return Counter(chain(tokens[:-1], *pairs))


def _combine(scores: np.ndarray, references: list[str], types: Sequence[str], rule: str) -> np.ndarray:
    """Map one prediction's `(references, types, 2)` to `(types, 2)`."""
    if rule == "best":
        return scores[scores[..., 1].argmax(0), np.arange(len(types))]
    tokens = [_tokenizer(False, _is_in_other_script(reference)).tokenize(reference) for reference in references]
    sizes = np.array([[_count_units(own, name) for name in types] for own in tokens])
    return np.stack([scores[..., 0].mean(0), (scores[..., 1] * sizes).sum(0) / np.maximum(sizes.sum(0), 1)], 1)


def _count_units(tokens: list[str], rouge_type: str) -> int:
    if rouge_type == "rougeSU4":
        return _skip_units(tokens).total()
    return len(tokens) if rouge_type.startswith("rougeL") else max(len(tokens) + 1 - int(rouge_type[-1]), 0)
