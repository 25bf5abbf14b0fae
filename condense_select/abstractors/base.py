"""What every abstractor offers the composite model."""

from collections.abc import Sequence

import numpy as np

from ..pretrained import CondenseSelectPreTrainedModel
from ..text.candidate import Candidate
from ..text.document import Document
from ..text.language import english_sentences

MIN_SOURCE_WORDS = 8
MAX_SOURCE_WORDS = 100

Request = tuple[Document, int, np.ndarray | None]  # a document, a sentence's number, and its words' worth


class Abstractor(CondenseSelectPreTrainedModel):
    gains_from_batches = True
    base_model_prefix = "abstractor"
    _keys_to_ignore_on_load_unexpected = (r"^extractor\.",)  # type: ignore[assignment]

    @property
    def least_beam_size(self) -> int:
        """The narrowest beam that still gives every version, for condensing a whole training corpus."""
        return 1

    def condense(
        self,
        documents: Sequence[Document],
        sentences: Sequence[Sequence[int]] | None = None,
        worths: Sequence[np.ndarray] | None = None,
    ) -> list[list[Candidate]]:
        """Return each document's candidates: every sentence, followed by its distinct condensed versions.

        Args:
            sentences: For each document, the sentences to make candidates of. All of them by default.
            worths: For each document, what each of its words is worth to a summary, if an extractor has said so.
        """
        if sentences is None:
            sentences = [range(document.num_sentences) for document in documents]
        requests: dict[tuple[int, int], Request] = {
            (number, sentence): (document, sentence, worths[number] if worths else None)
            for number, document in enumerate(documents)
            for sentence in english_sentences(document, sentences[number])
            if MIN_SOURCE_WORDS <= len(document.positions(sentence)) <= MAX_SOURCE_WORDS
        }
        versions = dict(zip(requests, self.shorten(list(requests.values())) if requests else [], strict=True))

        results = []
        for number, document in enumerate(documents):
            candidates = []
            for sentence in sentences[number]:
                siblings = [Candidate.original(document, sentence)]
                for version in versions.get((number, sentence), []):
                    if all(version.words != sibling.words for sibling in siblings):
                        siblings.append(version)
                candidates += siblings
            results.append(candidates)
        return results

    def shorten(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        """Return the condensed versions of each requested sentence."""
        raise NotImplementedError
