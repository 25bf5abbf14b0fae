"""Score summarizers on a corpus: stemmed ROUGE F1, through the pipeline with its default options."""

import argparse
import json

import numpy as np
from systems import PEERS, load_rows, load_system

from condense_select.evaluation import rouge_scores

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="+", help=f"base, rewrite, a baseline, a folder, or one of {PEERS}.")
    parser.add_argument("--dataset", default="abisee/cnn_dailymail")
    parser.add_argument("--config", help="3.0.0 for the default data set.")
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int, help="Score a seeded sample of this many rows.")
    parser.add_argument("--options", type=json.loads, default={}, help="Pipeline options, as a JSON object.")
    parser.add_argument("--equal-length", action="store_true", help="Give LexRank the first system's word counts.")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    rows = load_rows(options.dataset, options.config, options.split, options.limit)
    texts, references = list(rows["text"]), list(rows["summary"])

    print(f"{len(rows)} rows. Intervals are 95%.\n")
    print("| System | R-1 | R-2 | R-Lsum | Words | Condensed |\n" + "|---" * 6 + "|")
    first_lengths = None
    for name in options.systems:
        settings = {} if name in PEERS else {"split": rows[0]["split"]} | options.options
        run = load_system(name, options.threads, **settings)
        summaries = run(texts, first_lengths) if name == "lexrank" and options.equal_length else run(texts)
        lengths = [len(summary.split()) for summary in summaries]
        first_lengths = first_lengths or lengths
        scores = 100 * rouge_scores(summaries, references)
        margins = 1.96 * scores.std(0) / len(scores) ** 0.5
        cells = [f"{mean:.2f} ± {margin:.2f}" for mean, margin in zip(scores.mean(0), margins, strict=True)]
        condensed = f"{np.mean(np.array(run.levels) != 'original'):.0%}" if hasattr(run, "levels") else ""
        print(f"| {name} | {' | '.join(cells)} | {np.mean(lengths):.0f} | {condensed} |", flush=True)
