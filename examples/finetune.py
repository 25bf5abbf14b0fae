"""Fine-tune a checkpoint on your own pairs of documents and summaries. See `docs/training.md`."""

from dataclasses import fields

from transformers import HfArgumentParser

from condense_select.training import CorpusArguments, TrainingArguments, finetune, load_corpus

if __name__ == "__main__":
    parser = HfArgumentParser([CorpusArguments, TrainingArguments], description=__doc__)
    parser.add_argument("--model_name_or_path", default="base", help="base, rewrite, a folder or a hub name.")
    parser.set_defaults(**{field.name: None for field in fields(TrainingArguments)})  # left to the schedule
    flags = vars(parser.parse_args())
    corpus = CorpusArguments(**{field.name: flags.pop(field.name) for field in fields(CorpusArguments)})
    try:
        print(finetune(load_corpus(corpus), **{name: value for name, value in flags.items() if value is not None}))
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
