"""Fine-tune the pointer network with advantage actor-critic. `docs/training.md` has the commands."""

from transformers import HfArgumentParser, set_seed

from condense_select import CondenseSelectModel
from condense_select.training import ActorCritic, CorpusArguments, TrainingArguments, load_corpus, train

if __name__ == "__main__":
    parser = HfArgumentParser([CorpusArguments, TrainingArguments], description=__doc__)
    parser.add_argument("--model_name_or_path", required=True, help="A composite model with a pointer network.")
    parser.add_argument("--max_sentences", type=int, default=30, help="Train on this many sentences of a document.")
    parser.add_argument("--episodes", type=int, default=4, help="Summaries sampled for each document.")
    parser.add_argument("--discount", type=float, default=0.95, help="The discount factor of the returns.")
    parser.set_defaults(learning_rate=1e-4)
    corpus, training, options = parser.parse_args_into_dataclasses()

    set_seed(training.seed)
    model = CondenseSelectModel.from_pretrained(options.model_name_or_path)
    train(
        ActorCritic(model, options.max_sentences, options.episodes, options.discount),
        load_corpus(corpus, training.preprocessing_num_workers),
        training,
    )
