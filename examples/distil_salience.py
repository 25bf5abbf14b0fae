"""Go on training a salience encoder, on a teacher's labels. `docs/training.md` has the commands."""

from pathlib import Path

from datasets import Dataset
from transformers import HfArgumentParser

from condense_select.extractor.extractor import CandidateExtractor
from condense_select.training import CorpusArguments, Distillation, TrainingArguments, load_corpus, train

if __name__ == "__main__":
    parser = HfArgumentParser([CorpusArguments, TrainingArguments], description=__doc__)
    parser.add_argument("--model_name_or_path", required=True, help="A checkpoint that holds the salience encoder.")
    parser.add_argument("--teacher", required=True, help="The output folder of train_teacher.py.")
    parser.add_argument("--repeats", type=int, default=3, help="Passes over the teacher's labels in each epoch.")
    corpus, training, options = parser.parse_args_into_dataclasses()

    taught = Dataset.load_from_disk(Path(options.teacher, "labels"))
    objective = Distillation(CandidateExtractor.from_pretrained(options.model_name_or_path), taught, options.repeats)
    train(objective, load_corpus(corpus, training.preprocessing_num_workers), training)
