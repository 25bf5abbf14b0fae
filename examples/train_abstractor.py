"""Train the paper's rewriting abstractor by maximum likelihood. `docs/training.md` has the commands."""

import json

from transformers import HfArgumentParser

from condense_select.abstractors.rewriting import CompressionControllableAbstractor
from condense_select.training.arguments import CorpusArguments, TrainingArguments
from condense_select.training.corpora import load_corpus
from condense_select.training.loop import train
from condense_select.training.objectives.rewriting import RewritingLikelihood
from condense_select.training.starting import DEFAULT_ENCODER, new_stage

if __name__ == "__main__":
    parser = HfArgumentParser([CorpusArguments, TrainingArguments], description=__doc__)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="The source of the word vectors and tokenizer.")
    parser.add_argument("--config", type=json.loads, default={}, help="Config fields, as a JSON object.")
    parser.add_argument("--min_recall", type=float, default=0.5, help="Skip pairs with less ROUGE-L recall.")
    corpus, training, options = parser.parse_args_into_dataclasses()

    abstractor = new_stage(CompressionControllableAbstractor, options.encoder, seed=training.seed, **options.config)
    train(
        RewritingLikelihood(abstractor, options.min_recall),
        load_corpus(corpus, training.preprocessing_num_workers),
        training,
    )
