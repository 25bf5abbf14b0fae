"""The paper's marginal reward and its returns (section 3.3)."""

from collections.abc import Sequence

import numpy as np

from ..evaluation.rouge import rouge_scores


def marginal_rewards(sentences: Sequence[str], reference: str) -> np.ndarray:
    """Return a reward for each selected sentence, and a last one for stopping.

    A sentence earns what it adds to the summary's ROUGE-L F1, or nothing once the summary has as many sentences as
    the reference. Stopping earns the summary's ROUGE-1 F1.
    """
    rewarded = min(len(sentences), len(reference.strip().splitlines()))
    prefixes = ["\n".join(sentences[: count + 1]) for count in range(rewarded)]
    rewards = np.zeros(len(sentences) + 1)
    rewards[:rewarded] = np.diff(rouge_scores(prefixes, [reference] * rewarded, ["rougeLsum"])[:, 0], prepend=0)
    rewards[-1] = rouge_scores(["\n".join(sentences)], [reference], ["rouge1"]).item()
    return rewards


def discounted_returns(rewards: np.ndarray, discount: float) -> np.ndarray:
    weights = discount ** np.arange(len(rewards))
    return (rewards * weights)[::-1].cumsum()[::-1] / weights
