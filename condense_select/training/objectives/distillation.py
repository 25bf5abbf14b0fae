"""Dense supervision by a larger encoder. Its probabilities are far less noisy labels than one reference summary."""

from functools import partial

import numpy as np
import torch
from datasets import Dataset

from ...extractor.extractor import CandidateExtractor
from ...extractor.features import Inputs, Terms
from ..caching import map_rows, weights_of
from .salience import WEIGHTS, DenseSupervision

_TEXTS_AT_ONCE = 64


class Distillation(DenseSupervision):
    """The teacher labels the training rows once. Validation still goes by the references.

    Args:
        teacher: A checkpoint with a salience encoder, of any size and tokenizer.
    """

    def __init__(self, model: CandidateExtractor, teacher: str) -> None:
        super().__init__(model)
        self.teacher = teacher

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        teacher = CandidateExtractor.from_pretrained(self.teacher)
        if not teacher.reads_first:
            raise ValueError('The teacher needs extractor_encoder="salience"')
        return map_rows(
            super().prepare(pairs, num_proc).with_format(None),
            partial(_teach, teacher.to(self.model.device)),
            "Labelling with the teacher",
            columns=("words", "bounds"),
            depends_on=weights_of(teacher),
            batch_size=_TEXTS_AT_ONCE,
        ).with_format("numpy")

    def prepare_validation(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        return super().prepare(pairs, num_proc)


@torch.no_grad()
def _teach(teacher: CandidateExtractor, words: list[str], bounds: list[list[int]]) -> dict[str, list]:
    inputs = Inputs.of([Terms.of(own.split(" "), edges) for own, edges in zip(words, bounds, strict=True)])
    with torch.autocast(teacher.device.type, torch.bfloat16, enabled=teacher.device.type == "cuda"):
        predicted = teacher.encoder(inputs)
    sizes = dict(zip(("aligned", "terms", "bigrams", "sentences"), inputs.sizes, strict=True))
    rows: dict[str, list] = {"words": words, "bounds": bounds}
    for name in WEIGHTS:
        outputs = getattr(predicted, name)
        values = (outputs.sigmoid() if name in sizes else outputs).half().cpu().numpy()
        ends = sizes.get(name, np.ones(len(words), int)).cumsum()
        rows[name] = [own.ravel() for own in np.split(values, ends[:-1])]
    return rows
