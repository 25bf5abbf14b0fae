"""Started by torchrun from `test_training.py`: trains by maximum likelihood, then by reinforcement."""

import sys
from pathlib import Path

import torch
from datasets import Dataset, DatasetDict
from samples import PAIRS

from condense_select import CondenseSelectModel
from condense_select.training import ActorCritic, ExtractionLikelihood, TrainingArguments, prepare_pairs, train

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    pairs = prepare_pairs(Dataset.from_list(PAIRS))
    model = CondenseSelectModel.from_pretrained(folder / "start")
    for name, objective in (("ml", ExtractionLikelihood), ("rl", ActorCritic)):
        arguments = TrainingArguments(str(folder / name), num_train_epochs=3, per_device_train_batch_size=1)
        trained = objective(model)
        train(trained, DatasetDict(train=pairs, validation=pairs), arguments)
        assert torch.distributed.get_world_size() == 2
        torch.save(trained.state_dict(), folder / f"{name}-{torch.distributed.get_rank()}.pt")
