"""Fine-tune a checkpoint on your own pairs of documents and summaries. See `docs/training.md`."""

from condense_select.training import finetune
from condense_select.training.flags import ScheduledParser

if __name__ == "__main__":
    parser = ScheduledParser(__doc__)
    parser.add_argument("--model_name_or_path", default="base", help="base, rewrite, a folder or a hub name.")
    print(parser.run(finetune))
