"""The `condense-select` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from transformers.utils import logging

from .. import __version__
from . import evaluate, summarize
from .common import complain


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="condense-select", description="Fast, traceable summaries.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    summarize.add_command(commands)
    evaluate.add_command(commands)
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as the input is, whatever the locale
    logging.disable_progress_bar()
    try:
        return arguments.run(arguments)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (OSError, ValueError) as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        return 130
