"""Time this package beside BART and sumy's LexRank in one run, from raw text to summary. Use an idle machine."""

import argparse
import time

from systems import PEERS, in_own_process, load_rows, load_system


def milliseconds_each(run, batches):
    start = time.perf_counter()
    for batch in batches:
        run(batch)
    return 1000 * (time.perf_counter() - start) / sum(map(len, batches))


def measure(name, threads, texts, single):
    """Every timed article is new to the process, so that no cache flatters it."""
    if name not in PEERS:
        import condense_select  # noqa: F401  (loading is timed after imports)
    start = time.perf_counter()
    run = load_system(name, threads)
    loading = time.perf_counter() - start
    run(texts[:1])
    batches = [[text] for text in texts[1:]] if single else [texts[1:]]
    return milliseconds_each(run, batches), loading


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="abisee/cnn_dailymail")
    parser.add_argument("--config", help="3.0.0 for the default data set.")
    parser.add_argument("--systems", nargs="+", default=["bart", "lexrank", "base", "rewrite"])
    parser.add_argument("--articles", type=int, default=800)
    parser.add_argument("--bart-articles", type=int, default=40, help="BART gets the first of the same sample.")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    texts = list(load_rows(options.dataset, options.config, "test", options.articles + 1)["text"])

    print(
        "| System | ms an article | ms a single call | Times BART's speed | Loading, s | Peak MB |\n" + "|---" * 6 + "|"
    )
    bart = None
    for name in options.systems:
        own = texts[: options.bart_articles + 1] if name == "bart" else texts
        (batched, loading), peak = in_own_process(measure, name, options.threads, own, False)
        bart = batched if name == "bart" else bart
        single = "" if name in PEERS else f"{in_own_process(measure, name, options.threads, own, True)[0][0]:.1f}"
        ratio = f"{bart / batched:.0f}" if bart else ""
        print(f"| {name} | {batched:.1f} | {single} | {ratio} | {loading:.2f} | {peak:.0f} |", flush=True)
