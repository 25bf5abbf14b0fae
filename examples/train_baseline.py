"""Train one of the survey's summarizers, with its own schedule unless flags change it. See `docs/baselines.md`."""

import json

from condense_select.baselines import SYSTEMS
from condense_select.baselines.training import train_system
from condense_select.training import DEFAULT_ENCODER
from condense_select.training.flags import ScheduledParser

if __name__ == "__main__":
    parser = ScheduledParser(__doc__)
    parser.add_argument("--system", dest="name", required=True, choices=SYSTEMS)
    parser.add_argument("--abstractor", help="base, or another checkpoint whose abstractor supplies candidates.")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="The source of the word vectors and tokenizer.")
    parser.add_argument("--config", type=json.loads, help="Config fields, as a JSON object.")
    parser.run(train_system)
