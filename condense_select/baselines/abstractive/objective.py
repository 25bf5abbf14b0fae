"""Maximum likelihood (equation 7), with the coverage penalty and the self-critical term for systems that have them."""

import json
from collections.abc import Sequence
from functools import partial

import torch
from datasets import Dataset
from torch import Tensor

from ...evaluation.rouge import rouge_scores
from ...layers import as_tensor
from ...modeling import CondenseSelectModel
from ...text.document import Document
from ...training.caching import map_rows
from ...training.labels import reference_sentences
from ...training.objectives.base import Objective, Row
from ...training.objectives.rewriting import sentence_pairs, with_full_stop
from .abstractor import opening
from .network import EncoderDecoder, Passage

_MIN_RECALL = 0.5  # as for the paper's abstractor


class SequenceTraining(Objective):
    """
    Args:
        gamma: The weight of the self-critical loss beside maximum likelihood.
        reinforce_after: The share of training that comes before that loss joins.
    """

    model: CondenseSelectModel

    def __init__(self, model: CondenseSelectModel, gamma: float = 0.0, reinforce_after: float = 0.8) -> None:
        super().__init__()
        self.model, self.gamma, self.reinforce_after = model, gamma, reinforce_after
        if gamma:  # which gives up likelihood for ROUGE
            self.metric, self.greater_is_better = "rougeL", True

    @property
    def network(self) -> EncoderDecoder:
        assert isinstance(self.model.abstractor.network, EncoderDecoder)
        return self.model.abstractor.network

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        settings = (self.model.config.abstractor_source, self.model.config.abstractor_max_words)
        return map_rows(pairs, partial(_pairs, *settings), "Pairing sources and targets", num_proc, depends_on=settings)

    @staticmethod
    def collate(rows: list[Row]) -> tuple[list[Passage], list[list[str]]]:
        return [json.loads(row["passage"]) for row in rows], [row["target"].split(" ") for row in rows]

    def forward(self, batch: tuple[list[Passage], list[list[str]]]) -> Tensor:
        network, limit = self.network, self.model.config.abstractor_max_words
        source, targets = network.encode(batch[0]), network.target_ids(*batch)
        log_likelihoods, penalties = network(source, targets)
        loss = (penalties - log_likelihoods).sum()
        if self.gamma and self.training and self.share_done >= self.reinforce_after:
            sampled, greedy = network.write(source, limit, sample=True), network.write(source, limit)
            rewards = (as_tensor(self._rouge(ids, *batch), loss).float() for ids in (sampled, greedy))
            loss = self.gamma * self_critical_loss(network(source, sampled)[0], *rewards) + (1 - self.gamma) * loss
        return loss / sum(map(len, targets))

    def validate(self, rows: list[Row]) -> dict[str, float]:
        batch = self.collate(rows)
        written = self.network.write(self.network.encode(batch[0]), self.model.config.abstractor_max_words)
        return {"loss": float(self(batch)), "rougeL": sum(self._rouge(written, *batch)) / len(rows)}

    def _rouge(self, ids: Sequence[Sequence[int]], passages: list[Passage], targets: list[list[str]]) -> list[float]:
        written = [" ".join(words) for words in map(self.network.spell, ids, passages)]
        return rouge_scores(written, list(map(" ".join, targets)), ["rougeL"])[:, 0].tolist()


def self_critical_loss(log_probabilities: Tensor, sampled_rewards: Tensor, greedy_rewards: Tensor) -> Tensor:
    return torch.sum((greedy_rewards - sampled_rewards) * log_probabilities)


def _pairs(source: str, max_words: int, texts: list[str], splits: list[str], summaries: list[str]) -> dict[str, list]:
    if source == "sentence":
        pairs = sentence_pairs(_MIN_RECALL, max_words, texts, splits, summaries)
        passages, targets = [[own.split(" ")] for own in pairs["source"]], pairs["target"]
    else:
        passages = list(map(opening, map(Document.from_text, texts, splits)))
        words = (
            [word for own in reference_sentences(summary) for word in with_full_stop(own)] for summary in summaries
        )
        targets = [" ".join(own[:max_words]) for own in words]
    usable = [pair for pair in zip(passages, targets, strict=True) if all(pair)]
    return {
        "passage": [json.dumps(passage) for passage, _ in usable],
        "target": [target for _, target in usable],
        "length": [target.count(" ") for _, target in usable],  # the decoder's steps cost the most
    }
