"""Train a teacher for the salience encoder, and save its labels. `docs/training.md` has the commands."""

from pathlib import Path

from accelerate import PartialState
from transformers import HfArgumentParser, set_seed

from condense_select.extractor.extractor import CandidateExtractor
from condense_select.training import CorpusArguments, TeacherSupervision, TrainingArguments, load_corpus, train

if __name__ == "__main__":
    parser = HfArgumentParser([CorpusArguments, TrainingArguments], description=__doc__)
    parser.add_argument("--draft", required=True, help="A salience encoder after one epoch.")
    parser.add_argument("--summarizer", default="facebook/bart-large-cnn", help="Its frozen encoder reads each row.")
    arguments, training, options = parser.parse_args_into_dataclasses()

    set_seed(training.seed)
    teacher = TeacherSupervision(CandidateExtractor.from_pretrained(options.draft), options.summarizer)
    corpus = load_corpus(arguments, training.preprocessing_num_workers)
    train(teacher, corpus, training)
    if PartialState().is_main_process:
        teacher.teach(corpus["train"], training.preprocessing_num_workers).save_to_disk(
            Path(training.output_dir, "labels")
        )
