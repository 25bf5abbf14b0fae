"""Maximum likelihood for the rewriting abstractor, on sentence pairs aligned by ROUGE-L recall (section 3.1)."""

from datasets import Dataset
from torch import Tensor

from ...abstractors.base import MAX_SOURCE_WORDS
from ...abstractors.rewriting import CompressionControllableAbstractor
from ...text.candidate import LEVELS, compression_level
from ...text.document import Document
from ...text.words import stems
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
        return pairs.map(
            _sentence_pairs,
            batched=True,
            input_columns=["text", "split", "summary"],
            fn_kwargs={"min_recall": self.min_recall, "max_words": self.model.config.abstractor_max_words},
            remove_columns=pairs.column_names,
            num_proc=num_proc,
            desc="Aligning sentences",
        )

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


def _sentence_pairs(
    texts: list[str], splits: list[str], summaries: list[str], min_recall: float, max_words: int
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
            # Bullet points often lack the full stop that a summary sentence needs.
            pairs["target"].append(" ".join(target if target[-1] in ".!?" else [*target, "."]))
            pairs["length"].append(len(sentences[source]))
    return pairs
