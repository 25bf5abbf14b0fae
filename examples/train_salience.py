"""Train the salience encoder by dense supervision. `docs/training.md` has the commands."""

import json

from transformers import HfArgumentParser

from condense_select.extractor.extractor import CandidateExtractor
from condense_select.training.arguments import CorpusArguments, TrainingArguments
from condense_select.training.corpora import load_corpus
from condense_select.training.loop import train
from condense_select.training.objectives.salience import DenseSupervision
from condense_select.training.starting import DEFAULT_ENCODER, new_stage

if __name__ == "__main__":
    parser = HfArgumentParser([CorpusArguments, TrainingArguments], description=__doc__)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="The source of the word vectors and tokenizer.")
    parser.add_argument("--config", type=json.loads, default={}, help="Config fields, as a JSON object.")
    corpus, training, options = parser.parse_args_into_dataclasses()

    fields = {"extractor_encoder": "salience", "extractor_selector": "coverage", **options.config}
    extractor = new_stage(CandidateExtractor, options.encoder, seed=training.seed, **fields)
    train(DenseSupervision(extractor), load_corpus(corpus, training.preprocessing_num_workers), training)
