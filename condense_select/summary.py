"""The result of summarizing one document."""

from dataclasses import dataclass
from typing import Any

from .text.candidate import GENERATED, Candidate
from .text.document import Document


@dataclass(frozen=True)
class SummarySentence:
    """A candidate, traced to the caller's string. `docs/usage.md` explains each field."""

    text: str
    index: int
    start: int
    end: int
    spans: list[list[int]]
    level: str
    score: float

    @classmethod
    def of(cls, candidate: Candidate, document: Document, score: float) -> "SummarySentence":
        # The two-to-one abstractor may copy from a neighbour as well.
        first = last = candidate.sentence
        copied = [position for position in candidate.positions if position != GENERATED]
        first -= min(copied, default=document.bounds[first]) < document.bounds[first]
        last += max(copied, default=0) >= document.bounds[last + 1]
        start, end = document.starts[document.bounds[first]], document.ends[document.bounds[last + 1] - 1]
        return cls(candidate.text, first, start, end, candidate.spans(document), candidate.level, float(score))


@dataclass(frozen=True)
class Summary:
    sentences: list[SummarySentence]
    candidates: list[list[SummarySentence]] | None = None  # for each source sentence, if they were asked for

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def to_dict(self) -> dict[str, Any]:
        """Return plain JSON data, as the pipeline does."""
        result: dict[str, Any] = {
            "summary_text": self.text,
            "sentences": [dict(vars(sentence)) for sentence in self.sentences],
        }
        if self.candidates is not None:
            result["candidates"] = [[dict(vars(candidate)) for candidate in own] for own in self.candidates]
        return result
