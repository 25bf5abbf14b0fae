"""Train the deleting abstractor on spans that a parser marks as safe. `docs/training.md` has the commands."""

import json

from transformers import HfArgumentParser

from condense_select import SpanDeletionAbstractor
from condense_select.training import (
    DEFAULT_ENCODER,
    CorpusArguments,
    SafeSpanLikelihood,
    TrainingArguments,
    load_corpus,
    new_stage,
    train,
)

if __name__ == "__main__":
    parser = HfArgumentParser([CorpusArguments, TrainingArguments], description=__doc__)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="The source of the word vectors and tokenizer.")
    parser.add_argument("--config", type=json.loads, default={}, help="Config fields, as a JSON object.")
    parser.add_argument("--parser", default="en_core_web_md", help="The name or folder of a spaCy pipeline.")
    corpus, training, options = parser.parse_args_into_dataclasses()

    fields = {"abstractor": "deletion", "abstractor_embedding_size": 64, "abstractor_hidden_size": 48, **options.config}
    abstractor = new_stage(SpanDeletionAbstractor, options.encoder, seed=training.seed, **fields)
    train(
        SafeSpanLikelihood(abstractor, options.parser),
        load_corpus(corpus, training.preprocessing_num_workers),
        training,
    )
