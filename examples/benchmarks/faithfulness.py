"""Check a seeded sample of condensed summary sentences for entailment, and write it out for reading."""

import argparse
import json
import random
from pathlib import Path

from sentence_transformers import CrossEncoder
from systems import load_rows
from transformers import pipeline

import condense_select

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", help="Corpora whose validation splits share the sample equally.")
    parser.add_argument("--model", default=condense_select.checkpoint("base"))
    parser.add_argument("--judge", default="cross-encoder/nli-deberta-v3-xsmall")
    parser.add_argument("--sentences", type=int, default=300)
    parser.add_argument("--skip", type=int, default=0, help="Leave out this share of each split, in percent.")
    parser.add_argument("--output", type=Path, help="Receives the pairs and the verdicts, as JSON Lines.")
    options = parser.parse_args()

    summarize = pipeline("condense-then-select", model=options.model)
    pairs = []
    for dataset in options.datasets:
        rows = list(load_rows(dataset, None, "validation"))
        rows = rows[len(rows) * options.skip // 100 :]
        found, total = [], 0
        for row in rows:
            [result] = summarize(row["text"], split=row["split"])
            total += len(result["sentences"])
            found += [
                (" ".join(row["text"][own["start"] : own["end"]].split()), own["text"])
                for own in result["sentences"]
                if own["level"] != "original"
            ]
        print(f"{dataset}: {len(found)} of {total} summary sentences are condensed")
        pairs += random.Random(0).sample(found, min(len(found), options.sentences // len(options.datasets)))

    judge = CrossEncoder(options.judge)
    verdicts = [judge.config.id2label[int(label)] for label in judge.predict(pairs).argmax(1)]
    print(f"{verdicts.count('entailment')} of {len(pairs)} are entailed by their source sentence")
    if options.output:
        lines = ({"source": a, "condensed": b, "verdict": v} for (a, b), v in zip(pairs, verdicts, strict=True))
        options.output.write_text("".join(json.dumps(line) + "\n" for line in lines))
