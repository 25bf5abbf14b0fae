"""Compare this package's ROUGE with the Perl script's on the same text. It needs Debian's `libxml-dom-perl`."""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from rouge_metric import perl_cmd

from condense_select.evaluation import rouge_measures
from condense_select.readers.scoring import read_predictions, read_scored_rows

PERL_NAMES = {"rouge1": "1", "rouge2": "2", "rougeLsum": "L", "rougeSU4": "SU4"}


def perl_scores(predictions, references, use_stemmer, multi_reference):
    """Return the means of each summary's precision, recall and F1, rather than the script's bootstrap midpoints."""
    perl_cmd.create_wordnet_db()
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for number, (prediction, own) in enumerate(zip(predictions, references, strict=True)):
            files = [Path(folder, f"{number}.{place}") for place in range(1 + len(own))]
            for file, text in zip(files, [prediction, *own], strict=True):
                file.write_text(text, encoding="utf-8")
            lines.append(" ".join(map(str, files)))
        Path(folder, "list").write_text("\n".join(lines))
        flags = ["-n", "2", "-2", "4", "-u", "-d", "-r", "1", "-f", "B" if multi_reference == "best" else "A"]
        flags += ["-m"] * use_stemmer + ["-e", perl_cmd.ROUGE_DATA_HOME, "-z", "SPL", f"{folder}/list"]
        output = subprocess.run(
            ["perl", perl_cmd.ROUGE_EXEC, *flags], capture_output=True, text=True, check=True
        ).stdout
    found = (re.findall(rf"ROUGE-{name} Eval \S+ R:(\S+) P:(\S+) F:(\S+)", output) for name in PERL_NAMES.values())
    return np.array([np.array(own, float).mean(0)[[1, 0, 2]] for own in found])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--predictions", required=True, help="With the columns id and summary.")
    parser.add_argument("--sample", type=int, default=1000, help="Rows for all but the usual settings: Perl is slow.")
    options = parser.parse_args()
    rows = read_scored_rows(options.data)
    summaries = read_predictions(options.predictions, rows, False, ["summary"])
    single = [pair.references for pair in rows.pairs]
    double = [[*pair.references, pair.text[:300]] for pair in rows.pairs]  # the opening stands in for a second
    step = max(len(single) // options.sample, 1)
    settings = {
        "Stemmed": (1, single, True, "average"),
        "Unstemmed": (step, single, False, "average"),
        "Two references, average": (step, double, True, "average"),
        "Two references, best": (step, double, True, "best"),
    }

    print("| Settings | Rows | F1 here | F1 by Perl | Largest gap in P, R or F1 | Seconds here |\n" + "|---" * 6 + "|")
    for name, (step, references, *scoring) in settings.items():
        pairs, start = (summaries[::step], references[::step]), time.perf_counter()
        ours = 100 * rouge_measures(*pairs, list(PERL_NAMES), *scoring).mean(0)
        seconds = time.perf_counter() - start
        theirs = 100 * perl_scores(*pairs, *scoring)
        cells = " | ".join(", ".join(f"{value:.2f}" for value in own[:, 2]) for own in (ours, theirs))
        print(f"| {name} | {len(pairs[0]):,} | {cells} | {abs(ours - theirs).max():.2f} | {seconds:.1f} |", flush=True)
