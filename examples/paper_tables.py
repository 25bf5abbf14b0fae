"""Run the comparisons of Chan and King's Tables 1 to 4 and 6 at one small budget. See `docs/paper.md`.

Run it again to resume. Finished runs are kept in `output_dir`, and the abstractors and their candidates are shared.
"""

import argparse
import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch
from datasets import load_dataset

from condense_select import (
    CandidateExtractor,
    CompressionControllableAbstractor,
    CondenseSelectModel,
    CondenseThenSelectPipeline,
)
from condense_select.evaluation.comparison import Outputs, compare, run_system, table
from condense_select.readers.pairs import Pair
from condense_select.training import (
    DEFAULT_ENCODER,
    ActorCritic,
    CorpusArguments,
    ExtractionLikelihood,
    RewritingLikelihood,
    TrainingArguments,
    load_corpus,
    new_stage,
    prepare_pairs,
    train,
)
from condense_select.training.starting import reconfigure


def variants(*names, top_k=2):
    return {"abstractor_variants": names, "abstractor_top_k": top_k}


CONTROL, TOP_1 = variants("compression-control"), variants("top-k", top_k=1)
SELECT_FIRST = TOP_1 | {"mode": "select-then-compress"}
RUNS = {
    "news": {
        "control with Sentence-BERT": CONTROL | {"contextual": True},
        "long-short": variants("long-short"),
        "two-to-one": variants("two-to-one"),
        "top-3": variants("top-k", top_k=3),
        "top-2": variants("top-k"),
        "control": CONTROL,
        "top-1": TOP_1,
        "select-then-compress": SELECT_FIRST,
    },
    "papers": {"control": CONTROL, "top-1": TOP_1, "select-then-compress": SELECT_FIRST},
}
MUON = {"optim": "muon", "learning_rate": 2e-3, "weight_decay": 0.1}
BEFORE_RL = ("control", "top-2")  # on news, these are also scored after maximum likelihood alone

# A title, a corpus, options of the scorer, and each system's published and R-L.
TABLES = [
    ("Table 1", "news", {}, {
        "select-then-compress": "41.07, 17.96, 38.59",
        "top-1": "42.17, 19.36, 38.97",
        "control": "42.23, 19.30, 39.13",
        "control with Sentence-BERT": "42.71, 19.59, 39.34",
    }),
    ("Table 2", "news", {"measure": "recall"}, {
        "select-then-compress": "45.56, 19.92, 42.79",
        "top-1": "49.12, 22.63, 45.20",
        "control": "49.39, 22.69, 45.47",
    }),
    ("Table 3", "news", {}, {
        "control": "42.71, 19.59, 39.34",
        "top-2": "42.33, 19.41, 39.01",
        "long-short": "42.29, 19.21, 38.98",
        "two-to-one": "41.42, 18.71, 37.83",
    }),
    ("Table 4", "news", {}, {
        "top-1": "42.51, 19.52, 39.13",
        "top-2": "42.33, 19.41, 39.01",
        "top-3": "41.92, 19.03, 38.60",
    }),
    ("Without RL", "news", {}, {"top-2": "42.33, 19.41, 39.01", "top-2 before RL": "39.45, 17.12, 36.96"}),
    ("Without RL", "news", {}, {"control": "", "control before RL": ""}),
    ("Table 6", "papers", {"use_stemmer": False}, {
        "select-then-compress": "44.68, 19.07, 41.33",
        "top-1": "46.00, 20.87, 41.48",
        "control": "46.10, 20.92, 41.64",
    }),
]  # fmt: skip


def budget(options, corpus):
    """Return the training rows, the sentences of each, the test rows, and the rows of a batch."""
    if corpus == "news":
        return options.train_rows, 30, options.test_rows, 16
    return max(options.train_rows // 6, 1), 120, max(options.test_rows // 8, 1), 4


def training_pairs(options, corpus, rows):
    source = CorpusArguments(
        [getattr(options, corpus)],
        dataset_config_name=getattr(options, f"{corpus}_config"),
        max_train_samples=rows,
        max_eval_samples=150 if corpus == "news" else 20,
    )
    return load_corpus(source)


def test_pairs(options, corpus):
    name = (corpus == "news" and options.news_test) or getattr(options, corpus)
    rows = load_dataset(name, getattr(options, f"{corpus}_config"), split="test").shuffle(seed=0)
    rows = prepare_pairs(rows.select(range(min(budget(options, corpus)[2], len(rows)))))
    return [Pair(row["text"], row["split"], [row["summary"]]) for row in rows]


def fit(objective, pairs, folder, steps, batch_size, **settings):
    """Train, or finish training."""
    schedule = {"max_steps": steps, "eval_steps": -(-steps // 3), "per_device_train_batch_size": batch_size}
    train(objective, pairs, TrainingArguments(str(folder), "true", lr_scheduler_type="linear", **schedule | settings))


def train_abstractor(options, corpus):
    """One abstractor holds the networks of all the variants. As in the paper, what it writes is not checked."""
    names = sorted({name for run in RUNS[corpus].values() for name in run["abstractor_variants"]})
    fields = variants(*names) | {"abstractor_checks": False, "abstractor_max_words": 40 if corpus == "news" else 50}
    abstractor = new_stage(CompressionControllableAbstractor, options.encoder, **fields | options.config)
    pairs = training_pairs(options, corpus, options.abstractor_rows)
    folder = options.output_dir / corpus / "abstractor"
    fit(RewritingLikelihood(abstractor), pairs, folder, options.abstractor_steps, 64, **MUON)


def run(options, corpus, name):
    """Train an extractor by maximum likelihood for two epochs and by A2C for one, and summarize the test rows."""
    folder = options.output_dir / corpus / name.replace(" ", "-")
    if (folder / "outputs.json").exists():
        return
    fields = dict(RUNS[corpus][name])
    own = {"extractor_mode": fields.pop("mode", "condense-then-select"), "extractor_reading_rules": False}
    own["extractor_cumulative_stop"] = corpus == "papers"
    extractor = new_stage(CandidateExtractor, options.encoder, fields.pop("contextual", False), **own | options.config)
    abstractor = reconfigure(CompressionControllableAbstractor.from_pretrained(folder.parent / "abstractor"), **fields)
    model = CondenseSelectModel.from_stages(abstractor, extractor)

    rows, sentences, _, batch_size = budget(options, corpus)
    pairs = training_pairs(options, corpus, rows)
    epoch = -(-len(pairs["train"]) // batch_size)
    fit(ExtractionLikelihood(model, sentences), pairs, folder / "ml", 2 * epoch, batch_size, **MUON)
    model = CondenseSelectModel.from_pretrained(folder / "ml")
    fit(ActorCritic(model, sentences), pairs, folder / "rl", epoch, batch_size, learning_rate=3e-4)

    outputs, test = {}, test_pairs(options, corpus)
    stages = {name: "rl"} | ({f"{name} before RL": "ml"} if corpus == "news" and name in BEFORE_RL else {})
    for label, stage in stages.items():
        summarize = CondenseThenSelectPipeline(CondenseSelectModel.from_pretrained(folder / stage))
        outputs[label] = asdict(run_system(summarize, test)) | {"milliseconds": None}  # runs share the machine
    (folder / "outputs.new").write_text(json.dumps(outputs))
    (folder / "outputs.new").replace(folder / "outputs.json")


def report(options):
    for title, corpus, scoring, published in TABLES:
        if getattr(options, corpus):
            files = (options.output_dir / corpus).glob("*/outputs.json")
            outputs = {name: Outputs(**own) for file in files for name, own in json.loads(file.read_text()).items()}
            references = [pair.references for pair in test_pairs(options, corpus)]
            figures = compare({name: outputs[name] for name in published}, references, **scoring)
            print(f"\n## {title}\n\n{table(figures, {'Published': list(published.values())})}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--news", help="CNN/DailyMail, as a hub name or a folder.")
    parser.add_argument("--news_test", help="Another source of its test split.")
    parser.add_argument("--papers", help="Long documents for Table 6.")
    parser.add_argument("--news_config", help="3.0.0 for abisee/cnn_dailymail.")
    parser.add_argument("--papers_config", help="document for ccdv/pubmed-summarization.")
    parser.add_argument("--output_dir", type=Path, required=True)
    parser.add_argument("--train_rows", type=int, default=2400, help="Of news. Papers get a sixth.")
    parser.add_argument("--test_rows", type=int, default=1000, help="Of news. Papers get an eighth.")
    parser.add_argument("--abstractor_rows", type=int, default=25000)
    parser.add_argument("--abstractor_steps", type=int, default=800)
    parser.add_argument("--jobs", type=int, default=2, help="Runs at once, each on one thread.")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--config", type=json.loads, default={}, help="Config fields for every run, as a JSON object.")
    options = parser.parse_args()
    corpora = [corpus for corpus in RUNS if getattr(options, corpus)]
    if not corpora:
        parser.error("Give --news, --papers or both")

    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn"), torch.set_num_threads, (1,)) as pool:
        list(pool.map(partial(train_abstractor, options), corpora))
        jobs = [(corpus, name) for corpus in corpora for name in RUNS[corpus]]
        list(pool.map(partial(run, options), *zip(*jobs, strict=True)))
    report(options)
