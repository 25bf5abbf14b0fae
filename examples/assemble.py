"""Join an abstractor and an extractor into one checkpoint. `docs/training.md` has the commands."""

import argparse
import json

from condense_select import CandidateExtractor, CondenseSelectModel
from condense_select.abstractors import load_abstractor
from condense_select.training.starting import reconfigure

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--abstractor", required=True, help="A checkpoint that holds the abstractor.")
    parser.add_argument("--extractor", required=True, help="A checkpoint that holds the extractor.")
    parser.add_argument("--config", type=json.loads, default={}, help="Config fields to change, as a JSON object.")
    parser.add_argument("--half", action="store_true", help="Store float16 weights, which load as float32.")
    parser.add_argument("--output_dir", required=True)
    options = parser.parse_args()

    extractor = CandidateExtractor.from_pretrained(options.extractor)
    model = reconfigure(
        CondenseSelectModel.from_stages(load_abstractor(options.abstractor), extractor), **options.config
    )
    weights = {name: weight.half() if options.half else weight for name, weight in model.state_dict().items()}
    model.save_pretrained(options.output_dir, state_dict=weights)
