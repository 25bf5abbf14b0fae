"""The paper's abstractors (section 3.1), which rewrite a sentence with a pointer-generator network."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

import torch
from torch import nn

from ..configuration import REWRITING_NETWORKS, CondenseSelectConfig
from ..embeddings import StaticEmbeddings
from ..text.candidate import LEVELS, Candidate
from .base import MAX_SOURCE_WORDS, Abstractor, Request
from .beam_search import NUM_SPECIAL, diverse_beam_search
from .pointer_generator import PointerGenerator
from .tracing import can_rewrite, traced_version

_HYPOTHESES_AT_ONCE = 1500  # bounds the memory of a long document


class CompressionControllableAbstractor(Abstractor):
    """Writes a version at each compression level.

    `config.abstractor_variants` makes it the top-k, long-short or two-to-one abstractor instead, or their union.
    """

    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config)
        self.embeddings = StaticEmbeddings(config.vocab_size, config.abstractor_embedding_size)
        kinds = dict.fromkeys(REWRITING_NETWORKS[variant] for variant in config.abstractor_variants)
        self.networks = nn.ModuleDict({kind: PointerGenerator(config, kind == "compression-control") for kind in kinds})
        self.post_init()

    @torch.no_grad()
    def shorten(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        versions: list[list[Candidate]] = [[] for _ in requests]
        for variant in self.config.abstractor_variants:
            inputs = [
                (number, positions)
                for number, (document, sentence, _) in enumerate(requests)
                if not self.config.abstractor_checks or can_rewrite(document, sentence)
                for positions in _inputs(variant, document.bounds, sentence)
            ]
            sources = [[requests[number][0].words[at] for at in positions] for number, positions in inputs]
            for (number, positions), beams in zip(inputs, self.generate_words(sources, variant), strict=True):
                document, sentence, _ = requests[number]
                accept = partial(traced_version, document, sentence, positions, checked=self.config.abstractor_checks)
                for level, beam in zip(LEVELS, beams, strict=False):
                    aimed_at = level if variant == "compression-control" else None
                    versions[number] += self._pick(variant, beam, partial(accept, level=aimed_at))
        return versions

    @property
    def least_beam_size(self) -> int:
        variants, config = self.config.abstractor_variants, self.config
        if "long-short" in variants:
            return config.abstractor_beam_size
        return config.abstractor_top_k if "top-k" in variants else 1

    def _pick(
        self, variant: str, beam: list[list[str]], accept: Callable[[list[str]], Candidate | None]
    ) -> list[Candidate]:
        """Hypotheses are traced and checked only until enough have passed."""
        orders = [sorted(beam, key=len, reverse=True), sorted(beam, key=len)] if variant == "long-short" else [beam]
        count = self.config.abstractor_top_k if variant == "top-k" else 1
        return [candidate for order in orders for candidate in islice(filter(None, map(accept, order)), count)]

    @torch.no_grad()
    def generate_words(self, sources: Sequence[Sequence[str]], variant: str) -> list[list[list[list[str]]]]:
        """Return the unchecked beams, indexed by source, level (only one without compression control) and rank."""
        network = self.networks[REWRITING_NETWORKS[variant]]
        assert isinstance(network, PointerGenerator)
        num_levels = 1 if network.level is None else len(LEVELS)
        generated = self.config.abstractor_generated_words
        vocabulary = torch.cat([network.special.weight, self.embeddings.lookup(generated)])

        results: list[list[list[list[str]]]] = [[] for _ in sources]
        by_length = sorted(range(len(sources)), key=lambda number: len(sources[number]))
        step = max(1, _HYPOTHESES_AT_ONCE // (num_levels * self.config.abstractor_beam_size))
        for first in range(0, len(sources), step):
            numbers = by_length[first : first + step]
            rows = torch.arange(len(numbers) * num_levels, device=self.device)
            source = network.encode([sources[number] for number in numbers], self.embeddings).take(rows // num_levels)
            decoding = network.start(source, rows % num_levels)
            beams = diverse_beam_search(partial(network.step, vocabulary), *decoding, self.config)
            for row, beam in enumerate(beams):
                number = numbers[row // num_levels]
                spelling = [*generated, *sources[number]]
                results[number].append([[spelling[word - NUM_SPECIAL] for word in ids] for ids in beam])
        return results


def _inputs(variant: str, bounds: list[int], sentence: int) -> list[list[int]]:
    """Return the positions that the network reads: the sentence, for two-to-one followed by either neighbour."""
    own = list(range(bounds[sentence], bounds[sentence + 1]))
    if variant != "two-to-one":
        return [own]
    neighbours = [other for other in (sentence - 1, sentence + 1) if 0 <= other < len(bounds) - 1]
    return [[*own, *range(bounds[other], bounds[other + 1])[:MAX_SOURCE_WORDS]] for other in neighbours] or [own]
