"""Runs systems on the same documents, and says how sure their scores and their differences are."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from ..pipeline import CondenseThenSelectPipeline
from ..readers.pairs import Pair
from .rouge import MEASURES, ROUGE_TYPES, References, rouge_measures

_RESAMPLES = 2000
_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Outputs:
    summaries: list[str]  # one sentence a line
    condensed: float | None = None  # the share of their sentences
    milliseconds: float | None = None  # for a document


def run_system(summarize: CondenseThenSelectPipeline, pairs: Sequence[Pair], **options: Any) -> Outputs:
    """Summarize every document. Each is split into sentences in its own way, unless `split` is among the options."""
    sentences: dict[int, list[dict]] = {}
    start = time.perf_counter()
    for split in {pair.split for pair in pairs}:
        numbers = [number for number, pair in enumerate(pairs) if pair.split == split]
        own: dict[str, Any] = {"split": split, **options}
        results = summarize([pairs[number].text for number in numbers], **own)
        sentences.update(zip(numbers, (result["sentences"] for result in results), strict=True))
    milliseconds = 1000 * (time.perf_counter() - start) / len(pairs)
    condensed = [sentence["level"] != "original" for own in sentences.values() for sentence in own]
    summaries = ["\n".join(sentence["text"] for sentence in sentences[number]) for number in range(len(pairs))]
    return Outputs(summaries, fmean(condensed or [0]), milliseconds)


def compare(
    systems: Mapping[str, Outputs],
    references: References,
    types: Sequence[str] = ROUGE_TYPES,
    measure: str = "f1",
    seed: int = 0,
    **rouge_options: Any,
) -> list[dict[str, Any]]:
    """Return each system's figures as JSON data. `docs/evaluation.md` explains them.

    All systems are resampled alike, so the test of each against the first is paired.
    """
    measures = np.stack([rouge_measures(own.summaries, references, types, **rouge_options) for own in systems.values()])
    scores = measures[..., MEASURES.index(measure)]  # (systems, documents, types)
    random, size = np.random.default_rng(seed), len(references)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) / size for _ in range(_RESAMPLES))
    resampled = np.stack([weights @ scores for weights in draws])  # (resamples, systems, types)
    means = scores.mean(1)
    intervals = np.quantile(resampled, [(1 - _CONFIDENCE) / 2, (1 + _CONFIDENCE) / 2], 0).transpose(1, 2, 0)
    # If two systems were equal, their difference would vary around 0 as it now varies around its mean.
    differences = means - means[0]
    as_extreme = abs(resampled - resampled[:, :1] - differences) >= abs(differences) - 1e-12
    p_values = (as_extreme.sum(0) + 1) / (_RESAMPLES + 1)

    def by_type(values: np.ndarray) -> dict[str, Any]:
        return dict(zip(types, values.tolist(), strict=True))

    return [
        {
            "system": name,
            "rows": size,
            **by_type(means[number]),
            "intervals": by_type(intervals[number]),
            "p_values": by_type(p_values[number]) if number and size > 1 else None,
            **{kind: by_type(values) for kind, values in zip(MEASURES, measures[number].mean(0).T, strict=True)},
            "words": fmean(len(summary.split()) for summary in outputs.summaries),
            "condensed": outputs.condensed,
            "milliseconds": outputs.milliseconds,
        }
        for number, (name, outputs) in enumerate(systems.items())
    ]


def table(figures: Sequence[dict[str, Any]], extra: Mapping[str, Sequence[str]] | None = None) -> str:
    """Lay out what `compare` returns, and any further columns, as a Markdown table that reads well as it is."""
    types = list(figures[0]["intervals"])

    def cells(name: str, pattern: str) -> list[str]:
        return ["" if own[name] is None else pattern.format(own[name]) for own in figures]

    columns = {"System": [own["system"].replace("|", "\\|") for own in figures]}
    for name in types:
        bounds = ([100 * value for value in (own[name], *own["intervals"][name])] for own in figures)
        columns[name.replace("rouge", "R-")] = ["{:.2f} ({:.1f}-{:.1f})".format(*own) for own in bounds]
    columns[f"p, {types[0].replace('rouge', 'R-')}"] = [_p_value(own["p_values"], types[0]) for own in figures]
    columns |= {"Words": cells("words", "{:.0f}"), "Condensed": cells("condensed", "{:.0%}")}
    columns |= {"ms": cells("milliseconds", "{:.1f}"), **{name: list(own) for name, own in (extra or {}).items()}}

    filled = [[name, "---", *own] for name, own in columns.items() if any(own)]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in filled]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*padded, strict=True))


def _p_value(p_values: dict[str, float] | None, name: str) -> str:
    if p_values is None:
        return ""
    return "<0.001" if p_values[name] < 0.001 else f"{p_values[name]:.3f}"
