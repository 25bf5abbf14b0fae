"""Train the pointer network by maximum likelihood, on an abstractor's candidates. See `docs/training.md`."""

import json

from transformers import HfArgumentParser

from condense_select import CandidateExtractor, CondenseSelectModel
from condense_select.abstractors import load_abstractor
from condense_select.training import (
    DEFAULT_ENCODER,
    CorpusArguments,
    ExtractionLikelihood,
    TrainingArguments,
    load_corpus,
    new_stage,
    train,
)

if __name__ == "__main__":
    parser = HfArgumentParser([CorpusArguments, TrainingArguments], description=__doc__)
    parser.add_argument("--abstractor", required=True, help="A checkpoint that holds a trained abstractor.")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="The source of the word vectors and tokenizer.")
    parser.add_argument("--contextual", action="store_true", help="Use the whole encoder, not only its word vectors.")
    parser.add_argument("--config", type=json.loads, default={}, help="Config fields, as a JSON object.")
    parser.add_argument("--max_sentences", type=int, default=30, help="Train on this many sentences of a document.")
    corpus, training, options = parser.parse_args_into_dataclasses()

    extractor = new_stage(CandidateExtractor, options.encoder, options.contextual, training.seed, **options.config)
    model = CondenseSelectModel.from_stages(load_abstractor(options.abstractor), extractor)
    train(
        ExtractionLikelihood(model, options.max_sentences),
        load_corpus(corpus, training.preprocessing_num_workers),
        training,
    )
