"""What the commands share."""

import argparse
import sys
from dataclasses import fields
from typing import Any

from .. import CondenseThenSelectPipeline, load_model
from ..options import SummaryOptions
from ..text.splitting import SPLIT_MODES


def add_summary_flags(parser: argparse.ArgumentParser) -> None:
    summary = parser.add_argument_group("the summary")
    summary.add_argument("--max-words", type=int, metavar="N", help="At most this many words.")
    summary.add_argument("--num-sentences", type=int, metavar="N", help="Exactly this many sentences.")
    summary.add_argument("--ratio", type=float, help="Fill this share of the document's words, from 0 to 1.")
    summary.add_argument("--max-length", type=int, metavar="N", help="At most this many tokens.")
    summary.add_argument("--min-length", type=int, metavar="N", help="At least this many tokens.")
    summary.add_argument("--no-condense", dest="condense", action="store_false", help="Only whole source sentences.")
    summary.add_argument("--split", choices=SPLIT_MODES, help="lines: each is one sentence.")


def summary_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the options that were given, once they are checked."""
    flags = {field.name: getattr(arguments, field.name, None) for field in fields(SummaryOptions)}
    options = {name: value for name, value in flags.items() if value is not None}
    SummaryOptions(**options)
    return options


def load_pipeline(name: str, device: Any) -> CondenseThenSelectPipeline:
    model = load_model(name)
    try:
        return CondenseThenSelectPipeline(model, device=device)
    except (RuntimeError, AssertionError) as error:  # what torch raises for a device that it lacks
        raise ValueError(f"Cannot use the device {device}: {error}") from error


def complain(message: object) -> None:
    print(printable(f"condense-select: {message}"), file=sys.stderr)


def printable(text: str) -> str:
    """Keep a document's control characters from reaching the terminal as commands."""
    return text.translate({code: "\ufffd" for code in (*range(32), *range(127, 160)) if code != ord("\n")})
