"""Started twice by `test_training.py`: trains by maximum likelihood, then by reinforcement."""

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
        settings = {"per_device_train_batch_size": 1, "gradient_accumulation_steps": 2, "use_cpu": True}
        arguments = TrainingArguments(str(folder / name), **settings)
        trained = objective(model)
        train(trained, DatasetDict(train=pairs, validation=pairs), arguments)
        assert torch.distributed.get_world_size() == 2
        torch.save(trained.state_dict(), folder / f"{name}-{torch.distributed.get_rank()}.pt")
