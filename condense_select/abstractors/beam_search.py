"""Diverse beam search (Li et al., 2016), over many sentences at once."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor

from ..configuration import CondenseSelectConfig
from ..layers import MASKED

START, END, UNKNOWN = range(3)
NUM_SPECIAL = 3

# Maps the sources, the states and the ids so far `(rows, beams, steps)` to the probability of each next id
# `(rows, beams, ids)` and the new states.
Step = Callable[[Sequence[Tensor], Sequence[Tensor], Tensor], tuple[Tensor, Sequence[Tensor]]]


def diverse_beam_search(
    advance: Step, source: Sequence[Tensor], state: Sequence[Tensor], config: CondenseSelectConfig
) -> list[list[list[int]]]:
    """Return each row's finished hypotheses as word ids, best first by log-probability per word.

    The k-th best continuation of a hypothesis competes with a penalty of k times `abstractor_rank_penalty`, which
    keeps one parent from filling the beam. The penalty decides who survives and is not carried along.

    Args:
        source: What a row's hypotheses share. Each tensor is `(rows, ...)`.
        state: What each has for itself, `(rows, 1, ...)`: the beam has one hypothesis until the first step widens it.
    """
    rows, beams, device = len(source[0]), config.abstractor_beam_size, source[0].device
    penalties = config.abstractor_rank_penalty * torch.arange(beams, device=device)

    results: list[list[list[int]]] = [[] for _ in range(rows)]
    active = torch.arange(rows, device=device)
    history = torch.full((rows, 1, 2), START, device=device)
    scores = torch.zeros(rows, 1, device=device)

    for step in range(config.abstractor_max_words + 1):
        last = history[..., -1]
        row = torch.arange(len(active), device=device)[:, None]
        probabilities, state = advance(source, state, history)
        probabilities[..., [START, UNKNOWN]] = 0
        likeliest, words = probabilities.topk(min(beams, probabilities.shape[-1]))  # (rows, beams, children)
        gains = likeliest.log().clamp(min=MASKED)
        # A finished hypothesis has one child, itself.
        ended = last == END
        words[ended] = END
        gains[ended] = MASKED
        gains[..., 0].masked_fill_(ended, 0)

        totals = scores[..., None] + gains
        ranked = (totals - penalties[: words.shape[-1]]).flatten(1)
        survivors = ranked.topk(min(beams, ranked.shape[-1])).indices
        parents = survivors // words.shape[-1]
        scores, chosen = totals.flatten(1).gather(1, survivors), words.flatten(1).gather(1, survivors)
        history = torch.cat([history[row, parents], chosen[..., None]], -1)
        state = [part[row, parents] for part in state]

        done = ((chosen == END) | (scores < MASKED / 2)).all(1) | (step == config.abstractor_max_words)
        if 4 * done.sum() >= len(done):  # dropping rows means copying all the others
            finished = zip(active[done].tolist(), history[done, :, 2:].tolist(), scores[done].tolist(), strict=True)
            for number, hypotheses, totals_of_row in finished:
                results[number] = _rank(hypotheses, totals_of_row)
            if done.all():
                break
            going = (~done).nonzero()[:, 0]
            source, state = ([part.index_select(0, going) for part in parts] for parts in (source, state))
            active, history, scores = active[going], history[going], scores[going]
    return results


def word_ids(source: Sequence[str], vocabulary: dict[str, int]) -> Mapping[str, int]:
    """Return the ids that hold within one source. A word outside the vocabulary takes the id of its first place."""
    first = NUM_SPECIAL + len(vocabulary)
    own = {word: vocabulary.get(word, first + place) for place, word in reversed(list(enumerate(source)))}
    return ChainMap(own, vocabulary)


def word_vectors(ids: Tensor, vocabulary: Tensor, source_vectors: Tensor) -> Tensor:
    """Look up `(rows, beams)`. Ids past the vocabulary are places in `(rows, source, size)`."""
    place = ids - len(vocabulary)
    copied = source_vectors[torch.arange(len(ids), device=ids.device)[:, None], place.clamp(min=0)]
    return torch.where((place < 0)[..., None], vocabulary[ids.clamp(max=len(vocabulary) - 1)], copied)


def _rank(hypotheses: Sequence[list[int]], scores: Sequence[float]) -> list[list[int]]:
    """A hypothesis that was still going at the length limit would stop in mid-sentence, so it is left out."""
    finished = [
        (score / (ids.index(END) + 1), ids[: ids.index(END)])
        for ids, score in zip(hypotheses, scores, strict=True)
        if ids[-1] == END and ids[0] != END and score > MASKED / 2
    ]
    return [ids for _, ids in sorted(finished, reverse=True)]
