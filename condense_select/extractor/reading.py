"""What the salience encoder makes of a whole document, of any length."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from ..text.document import Document
from .features import Inputs, Terms
from .salience import SalienceEncoder

SECTION_WORDS = 8000  # a long paper. Reading more at once would take memory and leave what training has seen


@dataclass(frozen=True)
class Reading:
    """Probabilities that a reference summary holds each word of the document, in three senses."""

    text: Terms
    term_probabilities: np.ndarray  # (words, MAX_REPEATS): its term, once, twice, three times
    bigram_probabilities: np.ndarray  # (words,): the bigram that ends on it
    aligned_probabilities: np.ndarray  # (words,): this very word
    sentence_scores: np.ndarray  # (sentences,)
    summary_length: float  # in terms
    word_states: Tensor | None  # (words, hidden)


def sections(document: Document) -> list[range]:
    """Divide the sentences into even runs of about `SECTION_WORDS` words at most."""
    number = math.ceil(len(document.words) / SECTION_WORDS)
    edges = np.searchsorted(document.bounds, np.linspace(0, len(document.words), number + 1))
    return [range(first, last) for first, last in pairwise(edges.tolist()) if first < last]


def read(encoder: SalienceEncoder, document: Document, keep_states: bool) -> Reading:
    whole = Terms.of(document.words, document.bounds)
    parts = sections(document)
    columns, lengths, states = [], [], []
    for part in parts:
        bounds = document.bounds[part.start : part.stop + 1]
        text = whole if len(parts) == 1 else Terms.of(document.words[bounds[0] : bounds[-1]], bounds)
        predicted = encoder(Inputs.of([text]))
        terms, bigrams, aligned, sentences = (logits.detach().sigmoid().cpu().numpy() for logits in predicted[:4])
        terms[0] = bigrams[0] = 0
        columns.append((terms[text.terms], bigrams[text.bigrams], aligned * (text.terms > 0), sentences))
        lengths.append(math.exp(predicted.log_length.item()))
        if keep_states:
            states.append(predicted.word_states)
    terms, bigrams, aligned, sentences = map(np.concatenate, zip(*columns, strict=True))
    # A summary grows with the square root of the number of sections, since they share much of their matter.
    length = sum(lengths) / math.sqrt(len(parts))
    return Reading(whole, terms, bigrams, aligned, sentences, length, torch.cat(states) if keep_states else None)
