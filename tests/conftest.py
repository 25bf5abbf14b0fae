import os
import string
from pathlib import Path

os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"

import datasets
import pytest
import torch
from accelerate.state import AcceleratorState
from hypothesis import HealthCheck, settings
from samples import ARTICLE, PAIRS, TINY
from transformers import BertConfig, BertModel, BertTokenizer, pipeline

import condense_select
from condense_select import CandidateExtractor, CondenseSelectModel
from condense_select.abstractors import ABSTRACTORS
from condense_select.text.words import split_words
from condense_select.training import new_stage, prepare_pairs

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    cache = tmp_path_factory.mktemp("datasets")
    os.environ["HF_DATASETS_CACHE"] = str(cache)
    datasets.config.HF_DATASETS_CACHE = Path(cache)


@pytest.fixture(autouse=True)
def fresh_accelerator():
    """Accelerate keeps its device and precision for the life of a process."""
    AcceleratorState._reset_state(reset_partial_state=True)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny real BERT, which sentence-transformers loads like any other."""
    folder = tmp_path_factory.mktemp("encoder")
    words = split_words(" ".join([ARTICLE, *(text for pair in PAIRS for text in pair.values())]))
    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters), *words]
    vocabulary = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 24}
    BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def make_stage(encoder):
    def make(stage, contextual=False, **fields):
        return new_stage(stage, encoder, contextual, **TINY | fields).eval()

    return make


@pytest.fixture(scope="session")
def make_model(make_stage):
    def make(abstractor="rewriting", contextual=False, **fields):
        first = make_stage(ABSTRACTORS[abstractor], abstractor=abstractor, **fields)
        return CondenseSelectModel.from_stages(first, make_stage(CandidateExtractor, contextual, **fields))

    return make


@pytest.fixture(scope="session")
def corpus():
    pairs = prepare_pairs(datasets.Dataset.from_list(PAIRS))
    return datasets.DatasetDict(train=pairs, validation=pairs)


@pytest.fixture(scope="session")
def base():
    return pipeline("condense-then-select", device="cpu")


@pytest.fixture(scope="session")
def rewrite():
    return pipeline("condense-then-select", model=condense_select.checkpoint("rewrite"), device="cpu")


@pytest.fixture(params=["base", "rewrite"])
def bundled(request):
    return request.getfixturevalue(request.param)
