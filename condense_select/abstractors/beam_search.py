"""Diverse beam search (Li et al., 2016), over many sentences at once."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..configuration import CondenseSelectConfig
from ..layers import MASKED
from .pointer_generator import END, START, UNKNOWN, PointerGenerator, Source


def diverse_beam_search(
    network: PointerGenerator, source: Source, levels: Tensor, generated_vectors: Tensor, config: CondenseSelectConfig
) -> list[list[list[int]]]:
    """Return each row's finished hypotheses as word ids, best first by log-probability per word.

    The k-th best continuation of a hypothesis competes with a penalty of k times `abstractor_rank_penalty`, which
    keeps one parent from filling the beam. The penalty decides who survives and is not carried along.
    """
    rows, beams, device = len(levels), config.abstractor_beam_size, levels.device
    vocabulary = torch.cat([network.special.weight.to(generated_vectors.dtype), generated_vectors])
    penalties = config.abstractor_rank_penalty * torch.arange(beams, device=device)

    results: list[list[list[int]]] = [[] for _ in range(rows)]
    active = torch.arange(rows, device=device)
    # The beam has one hypothesis until the first step widens it.
    history = torch.full((rows, 1, 2), START, device=device)  # (rows, beams, steps)
    scores = torch.zeros(rows, 1, device=device)
    written = torch.zeros_like(source.mask)[:, None]
    hidden, cell = source.hidden[:, None], source.cell[:, None]

    for step in range(config.abstractor_max_words + 1):
        last = history[..., -1]
        row = torch.arange(len(active), device=device)[:, None]
        place = last - len(vocabulary)
        previous = torch.where(
            (place < 0)[..., None],
            vocabulary[last.clamp(max=len(vocabulary) - 1)],
            source.vectors[row, place.clamp(min=0)],
        )
        inputs = network.decoder_inputs(previous, levels).flatten(0, 1)[:, None]
        state = (hidden.flatten(0, 1)[None].contiguous(), cell.flatten(0, 1)[None].contiguous())
        hidden, cell = (part[0].unflatten(0, last.shape) for part in network.decoder(inputs, state)[1])

        probabilities = network.predict(source, hidden, last, history[..., -2], written)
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
        written = written[row, parents] | (source.ids[:, None] == chosen[..., None])
        hidden, cell = hidden[row, parents], cell[row, parents]

        done = ((chosen == END) | (scores < MASKED / 2)).all(1) | (step == config.abstractor_max_words)
        if 4 * done.sum() >= len(done):  # dropping rows means copying all the others
            finished = zip(active[done].tolist(), history[done, :, 2:].tolist(), scores[done].tolist(), strict=True)
            for number, hypotheses, totals_of_row in finished:
                results[number] = _rank(hypotheses, totals_of_row)
            if done.all():
                break
            going = (~done).nonzero()[:, 0]
            source = source.take(going)
            active, levels, history, scores, written, hidden, cell = (
                values[going] for values in (active, levels, history, scores, written, hidden, cell)
            )
    return results


def _rank(hypotheses: Sequence[list[int]], scores: Sequence[float]) -> list[list[int]]:
    """A hypothesis that was still going at the length limit would stop in mid-sentence, so it is left out."""
    finished = [
        (score / (ids.index(END) + 1), ids[: ids.index(END)])
        for ids, score in zip(hypotheses, scores, strict=True)
        if ids[-1] == END and ids[0] != END and score > MASKED / 2
    ]
    return [ids for _, ids in sorted(finished, reverse=True)]
