"""`condense-select summarize`: files or standard input, or a corpus."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from .. import Report
from ..readers.documents import FORMATS, format_of, read_document
from .common import add_summary_flags, complain, load_pipeline, printable, summary_options


def add_command(commands: Any) -> None:
    parser = commands.add_parser("summarize", help="Summarize files, standard input or a corpus.")
    parser.set_defaults(run=run)
    parser.add_argument("files", nargs="*", metavar="FILE", help="Text, Markdown, HTML or PDF. Standard input if none.")
    parser.add_argument("--format", choices=FORMATS, help="How to read the input. By default, as its name suggests.")
    parser.add_argument("--json", action="store_true", help="Print each result as a line of JSON, with offsets.")
    parser.add_argument("--html", type=Path, metavar="PAGE", help="Write a page with the summary beside its source.")
    parser.add_argument("--model", default="base", help="base, rewrite, a baseline, a folder or a hub name.")
    parser.add_argument("--device", help="For example cpu or cuda:0. By default a GPU, if there is one.")

    parser.add_argument("--return-candidates", action="store_true", help="With --json, add every candidate.")
    parser.add_argument("--title", help="The document's title, which the teaser baseline uses.")
    add_summary_flags(parser)
    parser.set_defaults(split="sentences")

    corpus = parser.add_argument_group("a corpus")
    corpus.add_argument(
        "--corpus", metavar="FILE_OR_HUB_NAME", help="JSON Lines, CSV, Parquet, a folder or a hub name."
    )
    corpus.add_argument("--column", help="The column that holds the documents.")
    corpus.add_argument("--output", type=Path, metavar="FILE.jsonl", help="Run the same command again to resume.")
    corpus.add_argument("--corpus-config", metavar="NAME", help="The configuration of a hub data set.")
    corpus.add_argument("--corpus-split", metavar="NAME", help="The split of a data set that has several.")
    corpus.add_argument("--batch-size", type=int, default=16, metavar="N", help="Rows summarized at once.")


def run(arguments: argparse.Namespace) -> int:
    options = summary_options(arguments)
    if arguments.return_candidates and not arguments.json:
        raise ValueError("--return-candidates needs --json")
    if arguments.corpus:
        if not arguments.column or not arguments.output or arguments.files or arguments.html:
            raise ValueError("--corpus needs --column and --output, and takes neither files nor --html")
        from .corpus import summarize_corpus  # only this path needs accelerate

        summarize_corpus(arguments, options, lambda device: load_pipeline(arguments.model, arguments.device or device))
        return 0
    if arguments.column or arguments.output:
        raise ValueError("--column and --output go with --corpus")
    if arguments.html and len(arguments.files) > 1:
        raise ValueError("--html shows one document. Give one file.")
    if (
        arguments.html
        and arguments.html.exists()
        and any(map(arguments.html.samefile, filter(_exists, arguments.files)))
    ):
        raise ValueError(f"{arguments.html}: --html would overwrite the input")
    if not arguments.files and sys.stdin.isatty():
        raise ValueError("Name a file, or pipe text to standard input")
    return _summarize_files(arguments, options)


def _summarize_files(arguments: argparse.Namespace, options: dict[str, Any]) -> int:
    summarizer = load_pipeline(arguments.model, arguments.device)
    names, failures = arguments.files or ["-"], 0
    for name in names:
        try:
            data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
            kind = arguments.format or format_of(name, data)
            text = read_document(data, kind)
            [result] = summarizer(text, **options | ({"return_candidates": True} if arguments.html else {}))
        except (OSError, ValueError) as error:
            complain(f"{'standard input' if name == '-' else name}: {getattr(error, 'strerror', None) or error}")
            failures += 1
            continue
        if arguments.html:
            Report(text, result, title="Summary" if name == "-" else Path(name).name).save(arguments.html)
        if not arguments.return_candidates:
            result.pop("candidates", None)
        if arguments.json:
            # Offsets into a web page or a PDF only make sense beside the text that was taken from it.
            print(json.dumps({"file": name, **result} | ({} if kind == "text" else {"source_text": text})))
        else:
            heading = f"==> {name} <==\n" if len(names) > 1 else ""
            print(printable(heading + result["summary_text"]))
    return int(failures > 0)


def _exists(name: str) -> bool:
    return Path(name).exists()
