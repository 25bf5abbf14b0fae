"""Check automatic Pyramid scores against the crowd's labels in REALSumm, and score summarizers with them."""

import argparse

import numpy as np
from datasets import load_dataset
from scipy import stats
from systems import load_system

from condense_select.evaluation import EntailmentJudge, pyramid_score, rouge_measures


def correlations(automatic, crowd):
    """Both are `(articles, systems)`. Return Pearson's and Spearman's, of the systems' means and within an article."""
    varied = [pair for pair in zip(automatic, crowd, strict=True) if all(map(np.ptp, pair))]
    measures = (stats.pearsonr, stats.spearmanr)
    return [
        *(measure(automatic.mean(0), crowd.mean(0))[0] for measure in measures),
        *(np.mean([measure(*pair)[0] for pair in varied]) for measure in measures),
    ]


def check_the_judge(rows, judge):
    summaries = [summary for row in rows for summary in row["system_summaries"]]
    repeated = [row for row in rows for _ in row["system_summaries"]]
    crowd_labels = [labels for row in rows for labels in row["labels"]]
    labels = judge(summaries, [row["scus"] for row in repeated])
    automatic, given = np.concatenate(labels) > 0.5, np.concatenate(crowd_labels)
    print(f"It agrees with {np.mean(automatic == given):.1%} of the crowd's labels, {given.mean():.1%} of them yes.\n")

    recalls = rouge_measures(summaries, [row["abstract"] for row in repeated])[..., 1]
    scores = {
        "Automatic Pyramid": list(map(pyramid_score, labels)),
        "R-1 recall": recalls[:, 0],
        "R-2 recall": recalls[:, 1],
    }
    crowd = np.reshape(list(map(pyramid_score, crowd_labels)), (len(rows), -1))
    print("| Score | Systems, r | Systems, rho | Summaries, r | Summaries, rho |\n" + "|---" * 5 + "|")
    for name, own in scores.items():
        print(f"| {name} | " + " | ".join(f"{r:.2f}" for r in correlations(np.reshape(own, crowd.shape), crowd)) + " |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", help="With article, abstract, scus, systems, system_summaries and labels.")
    parser.add_argument("--systems", nargs="*", default=["lead", "base", "rewrite"])
    parser.add_argument("--raw", help="CNN/DailyMail, for the raw text of the articles, which REALSumm has tokenised.")
    parser.add_argument("--raw-config")
    parser.add_argument("--skip", type=int, default=0, help="Leave so many articles out of the check of the judge.")
    options = parser.parse_args()
    rows, judge = list(load_dataset(options.dataset, split="test")), EntailmentJudge()
    if options.skip < len(rows):
        check_the_judge(rows[options.skip :], judge)

    def key(summary):
        return "".join(filter(str.isalpha, summary.lower()))[:60]

    raw = (
        {key(row["highlights"]): row["article"] for row in load_dataset(options.raw, options.raw_config, split="test")}
        if options.raw
        else {}
    )
    texts = [raw.get(key(row["abstract"]), row["article"]) for row in rows]
    print(f"\n{sum(key(row['abstract']) in raw for row in rows)} of {len(rows)} articles are raw.\n")
    outputs = {name: load_system(name)(texts) for name in options.systems}
    outputs["BART, as REALSumm has it"] = [
        row["system_summaries"][row["systems"].index("abs_bart_out")] for row in rows
    ]
    print("| System | Pyramid | Words |\n" + "|---" * 3 + "|")
    for name, summaries in outputs.items():
        scores = 100 * np.array(list(map(pyramid_score, judge(summaries, [row["scus"] for row in rows]))))
        words = np.mean([sum(any(map(str.isalnum, word)) for word in summary.split()) for summary in summaries])
        print(f"| {name} | {scores.mean():.1f} ± {1.96 * stats.sem(scores):.1f} | {words:.0f} |")
