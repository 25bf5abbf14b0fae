"""Training of the extractive systems: on labels from the references, or on the sentences alone."""

from functools import partial

from datasets import Dataset
from torch import Tensor

from ...layers import as_tensor, pad
from ...modeling import CondenseSelectModel
from ...text.document import Document
from ...text.words import split_words
from ...training.caching import map_rows
from ...training.objectives.base import Objective, Row
from ...training.objectives.candidates import CandidateObjective, cached_candidates
from .grid import grid_mask
from .labellers import Labeller

_SENTENCES_OF_A_DOCUMENT = 50
_SENTENCES_TO_RECONSTRUCT = 16
_WORDS_TO_RECONSTRUCT = 32
_COLUMNS = ("text", "split", "summary", "candidates")


class LabelledSelection(CandidateObjective):
    def __init__(self, model: CondenseSelectModel) -> None:
        if not isinstance(model.extractor.ranker, Labeller) or model.selects_first:
            raise ValueError("This objective needs a supervised selector of the baselines, which condenses first")
        super().__init__(model, _SENTENCES_OF_A_DOCUMENT)

    @property
    def labeller(self) -> Labeller:
        assert isinstance(self.model.extractor.ranker, Labeller)
        return self.model.extractor.ranker

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        label, kind = partial(_label, type(self.labeller)), self.labeller.labels.__qualname__
        return map_rows(super().prepare(pairs, num_proc), label, "Labelling candidates", num_proc, _COLUMNS, kind)

    def forward(self, rows: list[Row]) -> Tensor:
        candidates = [self.candidates(row)[0] for row in rows]
        vectors = self.model.extractor.vectors(candidates, self.readings(rows))
        mask = grid_mask(candidates, vectors)
        labels = as_tensor([label for row in rows for label in row["labels"]], vectors)
        return self.labeller.loss(pad(vectors, mask), mask, pad(labels, mask))


def _label(labeller: type[Labeller], *columns: list[str]) -> dict[str, list]:
    rows: dict[str, list] = dict(zip(_COLUMNS, columns, strict=True))
    pairs = zip(map(cached_candidates, rows["candidates"]), map(split_words, rows["summary"]), strict=True)
    return rows | {"labels": [labeller.labels(*pair) for pair in pairs]}


class Reconstruction(Objective):
    """Minimises an unsupervised encoder's own loss. Not even validation reads the references."""

    model: CondenseSelectModel

    def __init__(self, model: CondenseSelectModel) -> None:
        super().__init__()
        self.model = model
        model.abstractor.requires_grad_(False)

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        return map_rows(pairs, _sentences, "Splitting sentences", num_proc, ("text", "split"))

    def forward(self, rows: list[Row]) -> Tensor:
        return self.model.extractor.encoder.loss([own.split(" ") for row in rows for own in row["sentences"]])


def _sentences(texts: list[str], splits: list[str]) -> dict[str, list]:
    rows = []
    for document in map(Document.from_text, texts, splits):
        numbers = range(0, document.num_sentences, 1 + document.num_sentences // _SENTENCES_TO_RECONSTRUCT)
        rows.append([" ".join(document.sentence_words(number)[:_WORDS_TO_RECONSTRUCT]) for number in numbers])
    return {"sentences": [own for own in rows if own]}
