"""Time and memory against the length of a document, which is made by joining a corpus's documents."""

import argparse
import json
import time

from systems import in_own_process, load_rows, load_system


def measure(name, text, options):
    run = load_system(name, **options)
    run([text[:2000]])
    start = time.perf_counter()
    [summary] = run([text])
    return time.perf_counter() - start, len(summary.split())


def document_of(texts, words):
    paragraphs = []
    for paragraph in (part for text in texts for part in text.split("\n\n")):
        paragraphs.append(paragraph)
        if (words := words - len(paragraph.split())) <= 0:
            return "\n\n".join(paragraphs)
    raise ValueError("The corpus is too small")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", required=True)
    parser.add_argument("--systems", nargs="+", default=["base", "rewrite"])
    parser.add_argument("--words", type=int, nargs="+", default=[5_000, 50_000, 500_000])
    parser.add_argument("--options", type=json.loads, default={}, help="Pipeline options, as a JSON object.")
    options = parser.parse_args()
    texts = load_rows(options.dataset, None, "test")["text"]

    print("| System | Words | Seconds | Peak MB | Summary words |\n" + "|---" * 5 + "|")
    for name in options.systems:
        for words in options.words:
            (seconds, length), peak = in_own_process(measure, name, document_of(texts, words), options.options)
            print(f"| {name} | {words:,} | {seconds:.2f} | {peak:.0f} | {length:,} |", flush=True)
