"""The survey's sequence-to-sequence systems as the first stage, and a first stage that does nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise

import numpy as np
import torch
from rapidfuzz.distance import LCSseq
from torch import nn

from ...abstractors.base import MAX_SOURCE_WORDS, Abstractor, Request
from ...abstractors.beam_search import diverse_beam_search
from ...abstractors.tracing import can_rewrite, traced_version
from ...configuration import CondenseSelectConfig, check_choice
from ...text.candidate import Candidate
from ...text.document import Document
from .network import EncoderDecoder, Passage

SOURCES = ("sentence", "document")

_DOCUMENT_WORDS = 400  # as See et al. (2017) read
_WORDS_AT_ONCE = 8000


class NoAbstractor(Abstractor):
    gains_from_batches = False

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config)
        self.anchor = nn.Parameter(torch.empty(0), requires_grad=False)  # transformers finds the device by a weight
        self.post_init()

    def condense(
        self,
        documents: Sequence[Document],
        sentences: Sequence[Sequence[int]] | None = None,
        worths: Sequence[np.ndarray] | None = None,
    ) -> list[list[Candidate]]:
        return [
            [
                Candidate.original(document, i)
                for i in (sentences[number] if sentences else range(document.num_sentences))
            ]
            for number, document in enumerate(documents)
        ]


class EncoderDecoderAbstractor(Abstractor):
    """Rewrites each sentence, or summarizes the document and offers each new sentence as a version of its source."""

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config)
        check_choice("abstractor_source", config.abstractor_source, SOURCES)
        self.network = EncoderDecoder(config)
        self.post_init()

    @torch.no_grad()
    def shorten(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        if self.config.abstractor_source == "sentence":
            written = self.generate_words([[document.sentence_words(number)] for document, number, _ in requests])
        else:
            groups = [(document, [own[1] for own in group]) for document, group in groupby(requests, lambda r: r[0])]
            summaries = self.generate_words([opening(document) for document, _ in groups])
            written = [own for group, words in zip(groups, summaries, strict=True) for own in _attribute(words, *group)]
        return [self._versions(*request[:2], words) for request, words in zip(requests, written, strict=True)]

    @torch.no_grad()
    def generate_words(self, passages: Sequence[Passage]) -> list[list[str]]:
        network, sizes = self.network, [sum(map(len, passage)) for passage in passages]
        step = partial(network.step, network.vocabulary(), self.config.abstractor_max_words)
        results: list[list[str]] = [[] for _ in passages]
        waiting = sorted(range(len(passages)), key=lambda number: -sizes[number])
        while waiting:
            room = _WORDS_AT_ONCE // sizes[waiting[0]]
            numbers, waiting = waiting[:room], waiting[room:]
            source = network.encode([passages[number] for number in numbers])
            for number, beam in zip(
                numbers, diverse_beam_search(step, source, network.start(source), self.config), strict=True
            ):
                results[number] = network.spell(beam[0], passages[number]) if beam else []
        return results

    def _versions(self, document: Document, sentence: int, words: list[str]) -> list[Candidate]:
        checked = self.config.abstractor_checks
        if not words or (checked and not can_rewrite(document, sentence)):
            return []
        version = traced_version(document, sentence, document.positions(sentence), words, level=None, checked=checked)
        return [version] if version else []


def opening(document: Document) -> list[list[str]]:
    """Return the sentences that a document's summary is written from."""
    count = int(np.searchsorted(document.bounds, _DOCUMENT_WORDS))
    return [document.sentence_words(i)[:MAX_SOURCE_WORDS] for i in range(min(count, document.num_sentences))]


def _attribute(summary: list[str], document: Document, sentences: Sequence[int]) -> Iterator[list[str]]:
    """Yield for each source sentence the words of the summary's sentences that are most like it."""
    written: dict[int, list[str]] = defaultdict(list)
    # The stops of "u . s ." and "3 . 5" end nothing.
    ends = [
        i
        for i, pair in enumerate(pairwise(summary), 2)
        if pair[1] == "." and len(pair[0]) > 1 and not (pair[0].isdigit() and "".join(summary[i : i + 1]).isdigit())
    ]
    for first, last in pairwise(dict.fromkeys([0, *ends, len(summary)])):
        words = summary[first:last]
        written[max(sentences, key=lambda i: LCSseq.similarity(document.sentence_words(i), words))] += words
    return (written[sentence] for sentence in sentences)
