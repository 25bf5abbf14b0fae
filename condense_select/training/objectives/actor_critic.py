"""Advantage actor-critic for the pointer network, with the paper's marginal reward (section 3.3)."""

import copy

import numpy as np
import torch
from torch import Tensor, nn

from ...extractor.pointer import STOP, Glimpse, Memory
from ...layers import MASKED, as_tensor
from ...modeling import CondenseSelectModel
from ..rewards import discounted_returns, marginal_rewards
from .base import Row
from .selection import Batch, PointerObjective, before_each

_EXTRA_SENTENCES = 3  # an episode is stopped this far past the batch's longest reference


class Critic(nn.Module):
    """The pointer network's structure and starting weights, with a regression layer for an output."""

    def __init__(self, glimpse: Glimpse) -> None:
        super().__init__()
        self.glimpse = copy.deepcopy(glimpse)
        self.value = nn.Linear(glimpse.lstm.hidden_size, 1)

    def forward(self, memory: Memory, previous: Tensor) -> Tensor:
        """Return each step's expected return: `(documents, episodes, steps)`."""
        glimpses, _ = self.glimpse(memory, self.glimpse.attention.keys(memory.vectors), previous)
        return self.value(glimpses).float().view(previous.shape)


class ActorCritic(PointerObjective):
    """
    Args:
        episodes: Summaries sampled for each document. Encoding costs more than sampling, and they share it.
    """

    def __init__(
        self, model: CondenseSelectModel, max_sentences: int = 30, episodes: int = 4, discount: float = 0.95
    ) -> None:
        super().__init__(model, max_sentences)
        self.critic = Critic(self.pointer.glimpse)
        self.episodes, self.discount = episodes, discount

    def forward(self, rows: list[Row]) -> Tensor:
        batch = self.encode(rows)
        longest = max(len(row["summary"].splitlines()) for row in rows) + _EXTRA_SENTENCES
        actions = self.sample(batch, longest)
        returns, taken = self.returns(batch, actions, [row["summary"] for row in rows])

        previous = before_each(actions)
        log_probabilities = self.logits(batch, previous).log_softmax(-1).gather(-1, actions[..., None])[..., 0]
        # Stopping at the limit was not the policy's choice.
        log_probabilities = log_probabilities * (torch.arange(actions.shape[-1], device=actions.device) < longest)
        return actor_critic_loss(log_probabilities, self.critic(batch.memory, previous), returns, taken)

    @torch.no_grad()
    def sample(self, batch: Batch, longest: int) -> Tensor:
        """Return actions `(documents, episodes, steps)`. Each episode ends in `STOP`, and is padded with it."""
        history = torch.full((len(batch.candidates), self.episodes, 1), STOP, device=batch.siblings.device)
        stopped, state = torch.zeros_like(history, dtype=torch.bool), None
        for _ in range(longest):
            advantages = self.advantages(batch, history)
            latest = None if advantages is None else advantages[:, :, -1:]
            logits, state = self.pointer(batch.memory, batch.keys, history[..., -1:], latest, state)
            logits = logits.masked_fill(~self.possible(batch, history)[:, :, -1:], MASKED)
            action = torch.distributions.Categorical(logits=logits).sample().masked_fill(stopped, STOP)
            history, stopped = torch.cat([history, action], -1), action == STOP
            if stopped.all():
                return history[..., 1:]
        return nn.functional.pad(history[..., 1:], (0, 1), value=STOP)

    def returns(self, batch: Batch, actions: Tensor, references: list[str]) -> tuple[Tensor, Tensor]:
        """Return each step's discounted return, and whether the step was taken."""
        returns, taken = np.zeros(actions.shape, np.float32), np.zeros(actions.shape, bool)
        for number, episodes in enumerate(actions.tolist()):
            for episode, own in enumerate(episodes):
                sentences = [batch.written[number][action - 1].text for action in own[: own.index(STOP)]]
                rewards = marginal_rewards(sentences, references[number])
                returns[number, episode, : len(rewards)] = discounted_returns(rewards, self.discount)
                taken[number, episode, : len(rewards)] = True
        return as_tensor(returns, actions), as_tensor(taken, actions)


def actor_critic_loss(log_probabilities: Tensor, values: Tensor, returns: Tensor, taken: Tensor) -> Tensor:
    """Equation 8 and the critic's square loss. All arguments are `(documents, episodes, steps)`."""
    returns = (returns - returns[taken].mean()) / (returns[taken].std(correction=0) + 1e-6)
    advantages = (returns - values.detach()) * taken
    # The critic cannot know how well a reference can be matched at all, but the document's other episodes show it.
    others = (taken.sum(1, keepdim=True) - 1).clamp(min=1)
    advantages = advantages - (advantages.sum(1, keepdim=True) - advantages) / others
    return (-log_probabilities * advantages + (values - returns) ** 2)[taken].mean()
