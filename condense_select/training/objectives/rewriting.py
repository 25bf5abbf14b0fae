"""Maximum likelihood for the rewriting abstractor, on sentence pairs aligned by ROUGE-L recall (section 3.1)."""

from functools import partial

from datasets import Dataset
from torch import Tensor

from ...abstractors.base import MAX_SOURCE_WORDS
from ...abstractors.rewriting import CompressionControllableAbstractor
from ...text.candidate import LEVELS, compression_level
from ...text.document import Document
from ...text.words import stems
from ..caching import map_rows
from ..labels import reference_sentences, rouge_l_recall, secondary_source_sentence, source_sentence
from .base import Objective, Row


class RewritingLikelihood(Objective):
    """
    Args:
        min_recall: Leave out pairs whose source covers less of the target than this. They teach a network to invent.
            The paper keeps all pairs, which is 0.
    """

    model: CompressionControllableAbstractor

    def __init__(self, model: CompressionControllableAbstractor, min_recall: float = 0.5) -> None:
        super().__init__()
        self.model = model
        self.min_recall = min_recall

    def prepare(self, pairs: Dataset, num_proc: int | None) -> Dataset:
        settings = (self.min_recall, self.model.config.abstractor_max_words)
        return map_rows(pairs, partial(sentence_pairs, *settings), "Aligning sentences", num_proc, depends_on=settings)

    def forward(self, rows: list[Row]) -> Tensor:
        sources, secondaries, targets = (
            [row[key].split() for row in rows] for key in ("source", "secondary", "target")
        )
        levels = [LEVELS.index(compression_level(len(s), len(t))) for s, t in zip(sources, targets, strict=True)]
        joined = [source + secondary for source, secondary in zip(sources, secondaries, strict=True)]
        losses = [
            network(joined if kind == "two-to-one" else sources, targets, levels, self.model.embeddings)
            for kind, network in self.model.networks.items()
        ]
        return sum(losses[1:], losses[0]) / len(losses)


def with_full_stop(words: list[str]) -> list[str]:
    """Bullet points often lack the one that a summary sentence needs."""
    return words if words[-1] in ".!?" else [*words, "."]


def sentence_pairs(
    min_recall: float, max_words: int, texts: list[str], splits: list[str], summaries: list[str]
) -> dict[str, list]:
    pairs: dict[str, list] = {"source": [], "secondary": [], "target": [], "length": []}
    for text, split, summary in zip(texts, splits, summaries, strict=True):
        document = Document.from_text(text, split)
        sentences = [document.sentence_words(i)[:MAX_SOURCE_WORDS] for i in range(document.num_sentences)]
        stemmed = list(map(stems, sentences))
        for target in reference_sentences(summary):
            reference = stems(target)
            source = source_sentence(stemmed, reference)
            if len(target) >= max_words or rouge_l_recall(stemmed[source], reference) < min_recall:
                continue
            secondary = secondary_source_sentence(stemmed, source, reference)
            pairs["source"].append(" ".join(sentences[source]))
            pairs["secondary"].append("" if secondary is None else " ".join(sentences[secondary]))
            pairs["target"].append(" ".join(with_full_stop(target)))
            pairs["length"].append(len(sentences[source]))
    return pairs
