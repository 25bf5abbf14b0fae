"""Derives training labels from a reference summary, by ROUGE-L between stemmed sentences."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from rapidfuzz.distance import LCSseq

from ..text.document import Document
from ..text.words import split_words, stem, stems

Stems = Sequence[str]


def reference_sentences(summary: str) -> list[list[str]]:
    """Return the words of each line that has any."""
    return [words for words in map(split_words, summary.splitlines()) if stems(words)]


def rouge_l_recall(sentence: Stems, reference: Stems) -> float:
    return LCSseq.similarity(sentence, reference) / len(reference)


def rouge_l_f1(sentence: Stems, reference: Stems) -> float:
    return 2 * LCSseq.similarity(sentence, reference) / (len(sentence) + len(reference))


def source_sentence(sentences: Sequence[Stems], reference: Stems) -> int:
    """Equation 1: the sentence that covers most of a reference sentence."""
    return max(range(len(sentences)), key=lambda i: rouge_l_recall(sentences[i], reference))


def secondary_source_sentence(sentences: Sequence[Stems], source: int, reference: Stems) -> int | None:
    """Equation 2: the sentence that covers most of it when appended to the source sentence."""
    others = [i for i in range(len(sentences)) if i != source]
    return max(others, key=lambda i: rouge_l_recall([*sentences[source], *sentences[i]], reference), default=None)


def extraction_labels(
    candidates: Sequence[Stems], sentence_of: Sequence[int], references: Sequence[Stems]
) -> list[int]:
    """For each reference sentence, the candidate most like it, among those whose sentence is still unused."""
    labels: list[int] = []
    for reference in references:
        used = {sentence_of[label] for label in labels}
        if free := [i for i in range(len(candidates)) if sentence_of[i] not in used]:
            labels.append(max(free, key=lambda i: rouge_l_f1(candidates[i], reference)))
    return labels


def dense_labels(document: Document, references: Sequence[Stems]) -> dict[str, list[int]]:
    """Label every word and sentence with what the reference makes of it.

    Returns:
        repeats: For each word, how often the reference holds its stem.
        bigram: For each word, whether the reference holds the bigram that ends on it.
        aligned: For each word, whether it is in the longest common subsequence of its sentence and a reference
            sentence that came from it.
        chosen: For each sentence, whether a reference sentence came from it.
    """
    word_stems = list(map(stem, document.words))
    counts, bigrams = Counter(chain(*references)), set(pairwise(chain(*references)))
    counted = [[at for at in document.positions(i) if word_stems[at]] for i in range(document.num_sentences)]
    sentences = [[word_stems[at] for at in positions] for positions in counted]

    bigram, aligned, chosen = [0] * len(word_stems), [0] * len(word_stems), [0] * len(sentences)
    for positions in counted:
        for before, at in pairwise(positions):
            bigram[at] = int((word_stems[before], word_stems[at]) in bigrams)
    for reference in references:
        # Recall alone would favour long sentences, which match anything by chance.
        best = max(
            range(len(sentences)),
            key=lambda i: LCSseq.similarity(sentences[i], reference) / (len(reference) + 0.3 * len(sentences[i])),
        )
        chosen[best] = 1
        for block in LCSseq.opcodes(sentences[best], reference).as_matching_blocks():
            for at in counted[best][block.a : block.a + block.size]:
                aligned[at] = 1
    return {"repeats": [counts[s] for s in word_stems], "bigram": bigram, "aligned": aligned, "chosen": chosen}
