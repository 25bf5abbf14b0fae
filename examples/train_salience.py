"""Train the salience encoder by dense supervision. `docs/training.md` has the commands."""

import json

from transformers import HfArgumentParser

from condense_select import CandidateExtractor
from condense_select.training import (
    DEFAULT_ENCODER,
    CorpusArguments,
    DenseSupervision,
    Distillation,
    TrainingArguments,
    load_corpus,
    new_stage,
    train,
)

if __name__ == "__main__":
    parser = HfArgumentParser([CorpusArguments, TrainingArguments], description=__doc__)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="The source of the word vectors and tokenizer.")
    parser.add_argument("--config", type=json.loads, default={}, help="Config fields, as a JSON object.")
    parser.add_argument("--contextual", action="store_true", help="Train the whole encoder too, to make a teacher.")
    parser.add_argument(
        "--model_name_or_path", help="A checkpoint whose extractor to start from, instead of a new one."
    )
    parser.add_argument("--teacher", help="A checkpoint whose predictions replace the references' labels.")
    parser.add_argument("--train_embeddings", action="store_true")
    corpus, training, options = parser.parse_args_into_dataclasses()

    fields = {"extractor_encoder": "salience", "extractor_selector": "coverage", **options.config}
    if options.model_name_or_path:
        extractor = CandidateExtractor.from_pretrained(options.model_name_or_path)
    else:
        extractor = new_stage(CandidateExtractor, options.encoder, options.contextual, training.seed, **fields)
    if options.train_embeddings:
        extractor.encoder.embeddings.unfreeze()
    objective = Distillation(extractor, options.teacher) if options.teacher else DenseSupervision(extractor)
    train(objective, load_corpus(corpus, training.preprocessing_num_workers), training)
