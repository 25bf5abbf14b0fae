"""Compare sentence splitters: boundary F1 on labelled text, and speed and run-on sentences on raw news."""

import argparse
import time

import nupunkt
import sentencex
from datasets import load_dataset
from syntok import segmenter
from systems import load_rows

from condense_select.text.splitting import sentence_ranges

SPLITTERS = {
    "this package": lambda text: [text[start:end] for start, end in sentence_ranges(text)],
    "sentencex": lambda text: sentencex.segment("en", text),
    "nupunkt": nupunkt.sent_tokenize,
    "syntok": lambda text: [
        text[own[0].offset : own[-1].offset + len(own[-1].value)] for part in segmenter.analyze(text) for own in part
    ],
}


def boundaries(text, sentences):
    """Place each sentence's end by the letters and digits before it, so that markers and spacing do not count."""
    letters, ends, reached = "".join(filter(str.isalnum, text)), set(), 0
    for sentence in sentences:
        own = "".join(filter(str.isalnum, sentence))
        reached = max(letters.find(own, reached), reached) + len(own)
        ends.add(reached)
    return ends - {0, len(letters)}


def boundary_f1(split, rows):
    pairs = [(boundaries(r["text"], split(r["text"])), boundaries(r["text"], r["sentences"])) for r in rows]
    return 200 * sum(len(found & true) for found, true in pairs) / sum(len(found) + len(true) for found, true in pairs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", nargs="+", help="Corpora whose test splits have `text` and `sentences`.")
    parser.add_argument("--news", required=True, help="A corpus of raw articles.")
    options = parser.parse_args()
    articles = list(load_rows(options.news, None, "validation")["text"])

    print("| Splitter |", *(f"{name} |" for name in options.labelled), "Sentences over 60 words | ms an article |")
    for name, split in SPLITTERS.items():
        scores = [f"{boundary_f1(split, load_dataset(corpus)['test']):.1f} |" for corpus in options.labelled]
        start = time.perf_counter()
        sentences = [sentence for article in articles for sentence in split(article)]
        each = 1000 * (time.perf_counter() - start) / len(articles)
        print(f"| {name} |", *scores, f"{sum(len(own.split()) > 60 for own in sentences)} | {each:.2f} |")
