"""Pyramid scores (Nenkova and Passonneau, 2004): how much of the references' weighted content a summary holds."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ..configuration import check_choice
from ..precision import fast_precision
from ..text.splitting import sentence_ranges
from ..text.words import content_stems, split_words

DEFAULT_JUDGE = "cross-encoder/nli-deberta-v3-xsmall"
PYRAMID_FORMS = ("modified", "original")

_PAIRS_AT_ONCE = 32
_MOST_TOKENS = 512


def pyramid_score(
    labels: Sequence[float],
    weights: Sequence[float] | None = None,
    form: str = "modified",
    num_references: int | None = None,
    unmatched: int = 0,
) -> float:
    """Return the weight of the content units that a summary holds, over that of an ideal summary.

    Args:
        labels: For each unit, whether the summary holds it, or how likely that is.
        weights: For each unit, how many references hold it. 1 by default.
        form: In "original" the ideal summary has as many units as this one, and in "modified" as the mean reference.
        num_references: For "modified". The highest weight by default.
        unmatched: For "original": the summary's units that no reference holds.
    """
    check_choice("form", form, PYRAMID_FORMS)
    held = np.asarray(labels, float)
    worth = np.ones_like(held) if weights is None else np.asarray(weights, float)
    if not held.size or held.shape != worth.shape:
        raise ValueError(f"Each content unit needs a label and a weight, but there are {held.size} and {worth.size}")
    if not ((held >= 0) & (held <= 1)).all() or not (worth > 0).all():
        raise ValueError("Labels must be from 0 to 1, and weights above 0")
    size = held.sum() + unmatched if form == "original" else math.ceil(worth.sum() / (num_references or worth.max()))
    ideal = np.interp(size, np.arange(len(worth) + 1), [0, *np.sort(worth)[::-1].cumsum()])
    return float(held @ worth / ideal) if ideal else 0.0


class EntailmentJudge:
    """Labels content units automatically: a summary holds those that it entails.

    Entailment models learn from single sentences, and miss much in a whole summary. So each unit is judged against the
    one or two sentences that have most of its words.
    """

    def __init__(self, model: str = DEFAULT_JUDGE, device: str = "cpu") -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(model)
        self.model = AutoModelForSequenceClassification.from_pretrained(model, use_safetensors=True).to(device).eval()
        classes = {name.lower(): number for number, name in self.model.config.id2label.items()}
        if "entailment" not in classes:
            raise ValueError(f"{model} is no entailment model: its classes are {sorted(classes)}")
        self.entailment = classes["entailment"]

    def __call__(self, summaries: Sequence[str], units: Sequence[Sequence[str]]) -> list[list[float]]:
        """Return, for each summary, the probability that it entails each of its units."""
        pairs = [pair for summary, own in zip(summaries, units, strict=True) for pair in _with_evidence(summary, own)]
        distinct = sorted({pair for pair in pairs if pair[0].strip()}, key=lambda pair: (sum(map(len, pair)), pair))
        known: dict[tuple[str, str], float] = {}
        for first in range(0, len(distinct), _PAIRS_AT_ONCE):
            batch = distinct[first : first + _PAIRS_AT_ONCE]
            known.update(zip(batch, self._probabilities(batch), strict=True))
        flat = (known.get(pair, 0.0) for pair in pairs)
        return [list(islice(flat, len(own))) for own in units]

    @torch.inference_mode()
    def _probabilities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        limit = min(_MOST_TOKENS, self.model.config.max_position_embeddings)
        inputs = self.tokenizer(
            *map(list, zip(*pairs, strict=True)),
            truncation=True,
            max_length=limit // 8 * 8,
            padding=True,
            pad_to_multiple_of=8,
            return_tensors="pt",
        )
        with fast_precision(next(self.model.parameters())):
            logits = self.model(**inputs.to(self.model.device)).logits
        return logits.float().softmax(1)[:, self.entailment].tolist()


def _with_evidence(summary: str, units: Sequence[str]) -> Iterator[tuple[str, str]]:
    sentences = [line[start:end] for line in summary.splitlines() for start, end in sentence_ranges(line)] or [""]
    held = [set(content_stems(split_words(sentence))) for sentence in sentences]
    for unit in units:
        wanted = set(content_stems(split_words(unit)))
        first = int(np.argmax([len(own & wanted) for own in held]))
        further = [len(own & wanted - held[first]) for own in held]
        numbers = {first, int(np.argmax(further)) if any(further) else first}
        yield " ".join(sentences[number] for number in sorted(numbers)), unit
