"""The summarizers that the benchmarks compare. Each maps raw texts to summaries with one sentence a line."""

import inspect
import os
import pickle
import re
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import psutil

BART = "facebook/bart-large-cnn"
SUMY = {
    "lexrank": ("lex_rank", "LexRankSummarizer"),
    "sumy-luhn": ("luhn", "LuhnSummarizer"),
    "sumy-lsa": ("lsa", "LsaSummarizer"),
    "sumy-textrank": ("text_rank", "TextRankSummarizer"),
}
PEERS = ("bart", *SUMY)


def load_system(name, threads=2, **options):
    """Return "bart", one of sumy's, or what `condense_select.load_model` takes. Each imports only what it needs."""
    if name in SUMY:
        return _sumy(*SUMY[name])
    return _bart(threads) if name == "bart" else _ours(name, threads, **options)


def load_rows(dataset, config, split, limit=None):
    """Return a split's pairs, or a seeded sample of them."""
    from datasets import load_dataset

    from condense_select.training import prepare_pairs

    rows = prepare_pairs(load_dataset(dataset, config, split=split))
    return rows if limit is None else rows.shuffle(seed=0).select(range(min(limit, len(rows))))


def in_own_process(function, *arguments):
    """Run a script's function as a program of its own, so that systems share no memory or thread pools.

    Returns its result, and the peak memory in megabytes of it and its workers. Linux only.
    """
    script = Path(inspect.getfile(function))
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(pickle.dumps(arguments))
        code = f"import systems, {script.stem}; systems.serve({script.stem}.{function.__name__}, {file.name!r})"
        environment = os.environ | {"PYTHONPATH": str(script.parent)}
        child, together = psutil.Popen([sys.executable, "-c", code], env=environment), 0
        while child.poll() is None:
            with suppress(psutil.Error):
                if workers := child.children():
                    together = max(together, sum(own.memory_full_info().pss for own in [child, *workers]))
            time.sleep(1)
        if child.returncode:
            raise SystemExit(child.returncode)
        result, alone = pickle.loads(Path(file.name).read_bytes())
    return result, max(alone, together) / 2**20


def serve(function, file):
    result = function(*pickle.loads(Path(file).read_bytes()))
    peak = 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    Path(file).write_bytes(pickle.dumps((result, peak)))


def _ours(name, threads, **options):
    import torch
    from transformers import pipeline

    import condense_select

    torch.set_num_threads(threads)
    summarize = pipeline("condense-then-select", model=condense_select.load_model(name), device="cpu", **options)

    def run(texts):
        results = summarize(texts)
        run.levels += [sentence["level"] for result in results for sentence in result["sentences"]]
        return ["\n".join(sentence["text"] for sentence in result["sentences"]) for result in results]

    run.levels = []
    return run


def _bart(threads):
    """BART tuned for a CPU: CTranslate2 in int8, with the generation settings of its model card."""
    import ctranslate2
    from transformers import AutoTokenizer

    from condense_select.text.splitting import sentence_ranges

    folder = Path.home() / ".cache" / "condense-select" / "bart-int8"
    if not folder.exists():
        ctranslate2.converters.TransformersConverter(BART).convert(str(folder), quantization="int8")
    tokenizer = AutoTokenizer.from_pretrained(BART)
    translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=threads)

    def run(texts):
        ids = tokenizer(texts, truncation=True, max_length=1024)["input_ids"]
        results = translator.translate_batch(
            [tokenizer.convert_ids_to_tokens(row) for row in ids],
            target_prefix=[["<s>"]] * len(texts),  # the converter drops it, and some summaries are garbage without it
            max_batch_size=4,
            beam_size=4,
            length_penalty=2,
            min_decoding_length=56,
            max_decoding_length=142,
            no_repeat_ngram_size=3,
        )
        rows = [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
        summaries = tokenizer.batch_decode(rows, skip_special_tokens=True)
        return ["\n".join(text[a:b] for a, b in sentence_ranges(text)) for text in summaries]

    return run


class _SumyTokenizer:
    """Stands in for sumy's own, which needs a download."""

    language = "english"

    def to_sentences(self, paragraph):
        from syntok import segmenter

        parts = segmenter.analyze(paragraph)
        return ["".join(token.spacing + token.value for token in own).strip() for part in parts for own in part]

    def to_words(self, sentence):
        return re.findall(r"[^\W\d_]+", sentence)


def _sumy(module, kind):
    from sumy.nlp.stemmers import Stemmer
    from sumy.parsers.plaintext import PlaintextParser
    from sumy.utils import get_stop_words

    summarizer = getattr(import_module(f"sumy.summarizers.{module}"), kind)(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")

    def summarize(text, words):
        document = PlaintextParser.from_string(text, _SumyTokenizer()).document
        return "\n".join(map(str, summarizer(document, 3 if words is None else lambda ranked: _fitting(ranked, words))))

    return lambda texts, words=None: list(map(summarize, texts, words or [None] * len(texts)))


def _fitting(ranked, words):
    """The best-ranked sentences that fit in so many words."""
    kept = []
    for info in ranked:
        if (size := len(str(info.sentence).split())) <= words:
            kept.append(info)
            words -= size
    return kept
