"""`condense-select evaluate`: scores systems, or files of their predictions, against a corpus's references."""

import argparse
import json
from pathlib import Path
from typing import Any

from ..evaluation.comparison import Outputs, compare, run_system, table
from ..evaluation.rouge import ALL_ROUGE_TYPES, MEASURES, MULTI_REFERENCE, ROUGE_TYPES
from ..readers.scoring import PREDICTION_COLUMNS, read_predictions, read_scored_rows
from .common import add_summary_flags, complain, load_pipeline, printable, summary_options

_PROBLEMS_SHOWN = 5


def add_command(commands: Any) -> None:
    parser = commands.add_parser("evaluate", help="Score summarizers, or files of predictions, by ROUGE.")
    parser.set_defaults(run=run)
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument(
        "--model", metavar="NAME_OR_FOLDER", help="base by default. The others are tested against the first.", **several
    )
    parser.add_argument(
        "--predictions", metavar="FILE", help="A table, or a .txt file with a summary a line.", **several
    )
    parser.add_argument("--data", metavar="FILE_OR_HUB_NAME", help="Documents and references, as for --corpus.")
    parser.add_argument("--limit", type=int, metavar="N", help="Take the first N rows.")
    parser.add_argument("--json", action="store_true", help="Print an object, or for several systems a list of them.")
    parser.add_argument("--device", help="For example cpu or cuda:0. By default a GPU, if there is one.")

    data = parser.add_argument_group("the data")
    data.add_argument("--data-config", metavar="NAME", help="The configuration of a hub data set.")
    data.add_argument("--data-split", metavar="NAME", help="test by default.")
    data.add_argument("--text-column", metavar="NAME", help="The usual names are found unaided.")
    data.add_argument("--summary-column", metavar="NAME", help="Several columns give several references.", **several)
    data.add_argument("--prediction-column", metavar="NAME")

    scoring = parser.add_argument_group("the scores")
    scoring.add_argument(
        "--rouge-types",
        nargs="+",
        choices=ALL_ROUGE_TYPES,
        default=ROUGE_TYPES,
        metavar="TYPE",
        help="rouge1 to rouge9, rougeL, rougeLsum or rougeSU4.",
    )
    scoring.add_argument("--measure", choices=MEASURES, default="f1")
    scoring.add_argument("--no-stemming", dest="use_stemmer", action="store_false")
    scoring.add_argument("--multi-reference", choices=MULTI_REFERENCE, default="average")
    scoring.add_argument("--seed", type=int, default=0, help="Of the bootstrap.")
    add_summary_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    options, files = summary_options(arguments), arguments.predictions
    if not arguments.data and not files:
        raise ValueError("Give --data, or --predictions with a file that holds the references too")
    if arguments.limit is not None and arguments.limit < 1:
        raise ValueError(f"--limit must be at least 1, not {arguments.limit}")
    pipelines = {name: load_pipeline(name, arguments.device) for name in arguments.model or ([] if files else ["base"])}
    data = arguments.data or files[0]
    rows = read_scored_rows(
        data,
        arguments.data_config,
        arguments.data_split,
        arguments.limit,
        arguments.text_column,
        arguments.summary_column,
        needs_text=bool(pipelines),
    )
    for problem in rows.problems[:_PROBLEMS_SHOWN]:
        complain(f"{data}: {problem}")
    if rows.problems:
        complain(f"Left out {len(rows.problems)} of {len(rows.ids)} rows")

    predicted = {}
    for name in files:
        # "summary" names the predictions only in a file that cannot be holding the references under that name.
        usual = PREDICTION_COLUMNS + (() if Path(name).resolve() == Path(data).resolve() else ("summary",))
        column = [arguments.prediction_column] if arguments.prediction_column else usual
        predicted[name] = Outputs(read_predictions(name, rows, bool(arguments.limit), column))
    figures = compare(
        {name: run_system(summarize, rows.pairs, **options) for name, summarize in pipelines.items()} | predicted,
        [pair.references for pair in rows.pairs],
        list(dict.fromkeys(arguments.rouge_types)),
        arguments.measure,
        arguments.seed,
        use_stemmer=arguments.use_stemmer,
        multi_reference=arguments.multi_reference,
    )
    if arguments.json:
        print(json.dumps(figures if len(figures) > 1 else figures[0]))
    else:
        kind = f"{'Stemmed' if arguments.use_stemmer else 'Unstemmed'} {arguments.measure.replace('f1', 'F1')}"
        test = " p is from a paired test against the first system." if len(figures) > 1 else ""
        print(printable(f"{table(figures)}\n\n{kind} on {len(rows.pairs):,} rows, with 95% bootstrap intervals.{test}"))
    return 0
