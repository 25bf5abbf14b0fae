"""Trains a teacher on the references, and then the salience encoder on the teacher's probabilities.

A reference is one of many that could have been written, so its labels are noisy. Probabilities average over them all,
and teach more from each document.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from datasets import Dataset, concatenate_datasets

from ...extractor.extractor import CandidateExtractor
from ...extractor.reading import SECTION_WORDS
from ...extractor.salience import Salience
from ...layers import as_tensor
from ...precision import fast_precision
from ...text.document import Document
from ..caching import map_rows, weights_of
from ..teacher.correction import Correction
from ..teacher.summarizer_states import SummarizerStates
from .base import Row
from .salience import DenseSupervision, Labelled, label_sections

_WORDS_READ = 384  # about half of a news article, and more than its shortlist
_TEACHER_SHARE = 0.9  # of each label. The rest is the reference's
_ROWS_AT_ONCE = 16


class Read(NamedTuple):
    """A labelled batch, with the summarizer's states of the words at some positions."""

    labelled: Labelled
    positions: np.ndarray
    states: np.ndarray


class TeacherSupervision(DenseSupervision):
    """Dense supervision of a correction to a frozen draft. Documents longer than one section are left out.

    Args:
        draft: Best trained briefly, so that its errors on the training rows are like those on new documents.
        summarizer: The name or folder of an encoder-decoder model that was trained to summarize.
    """

    def __init__(self, draft: CandidateExtractor, summarizer: str) -> None:
        super().__init__(draft.requires_grad_(False))
        self.summarizer = SummarizerStates(summarizer)
        self.correction = Correction(self.summarizer.size, draft.config.extractor_embedding_size)

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        depends_on = (self.summarizer.name, weights_of(self.extractor))
        rows = map_rows(pairs, self._read, "Reading with the summarizer", num_proc, depends_on=depends_on)
        return rows.with_format("numpy")

    @staticmethod
    def collate(rows: list[Row]) -> Read:  # type: ignore[override]
        labelled = DenseSupervision.collate(rows)
        words = labelled.inputs.sizes[0]
        positions = np.concatenate([row["read"] + at for row, at in zip(rows, words.cumsum() - words, strict=True)])
        states = np.concatenate([row["states"] for row in rows])
        return Read(labelled, positions, states.reshape(len(positions), -1))

    def predict(self, batch: Read) -> tuple[Salience, Labelled]:  # type: ignore[override]
        inputs = batch.labelled.inputs
        draft = self.extractor.encoder.eval()(inputs)
        positions, states = as_tensor(batch.positions, draft.aligned), as_tensor(batch.states, draft.aligned)
        return self.correction(draft, inputs, positions, states.to(draft.word_states.dtype)), batch.labelled

    def teach(self, pairs: Dataset, num_proc: int | None = None) -> Dataset:
        """Return rows for `Distillation`, labelled with the teacher's probabilities."""
        rows = self.eval().prepare(pairs, num_proc)
        soften = partial(self._soften, rows.column_names)
        return map_rows(rows, soften, "Teaching", num_proc, rows.column_names, weights_of(self), _ROWS_AT_ONCE)

    def _read(self, texts: list[str], splits: list[str], summaries: list[str]) -> dict[str, list]:
        rows: dict[str, list] = label_sections([], [], []) | {"read": [], "states": []}
        for text, split, summary in zip(texts, splits, summaries, strict=True):
            document = Document.from_text(text, split)
            if len(document.words) <= SECTION_WORDS and (sentences := self._best_sentences(document)):
                for name, values in label_sections([text], [split], [summary]).items():
                    rows[name] += values
                rows["read"].append([at for sentence in sentences for at in document.positions(sentence)])
                rows["states"].append(self.summarizer(document, sentences).ravel())
        return rows

    def _best_sentences(self, document: Document) -> list[int]:
        reading = self.extractor.eval().read(document)
        assert reading is not None
        sentences, room = [], _WORDS_READ
        for sentence in np.argsort(-reading.sentence_scores, kind="stable").tolist():
            if (words := len(document.positions(sentence))) <= room:
                sentences.append(sentence)
                room -= words
        return sorted(sentences)

    @torch.no_grad()
    def _soften(self, names: list[str], *columns: list) -> dict[str, list]:
        rows = [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]
        with fast_precision(self.correction.from_draft.weight):
            predicted, labelled = self.predict(self.collate(rows))
        softened = {name: [row[name] for row in rows] for name in ("words", "bounds")}
        for name, labels in labelled.labels.items():
            outputs = getattr(predicted, name)
            taught = (outputs if name == "log_length" else outputs.sigmoid()).flatten().cpu().numpy()
            ends = np.cumsum([len(row[name]) for row in rows])
            softened[name] = np.split(_TEACHER_SHARE * taught + (1 - _TEACHER_SHARE) * labels, ends[:-1])
        return softened


class Distillation(DenseSupervision):
    """Trains on the teacher's rows, and on a corpus of references that keeps up what the teacher did not read.

    Args:
        taught: What `TeacherSupervision.teach` returned.
        repeats: How often an epoch passes over them. They bear more passes than references do.
    """

    def __init__(self, model: CandidateExtractor, taught: Dataset, repeats: int = 1) -> None:
        super().__init__(model)
        self.taught = [taught.with_format(None)] * repeats
        # With labels this free of noise, the encoder has less to fear from overfitting than from its small size.
        model.encoder.channel_dropout = 0.0

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        references = super().prepare(pairs, num_proc).with_format(None).cast(self.taught[0].features)
        return concatenate_datasets([references, *self.taught]).with_format("numpy")

    def prepare_validation(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        return super().prepare(pairs, num_proc)
