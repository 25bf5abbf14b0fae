import json
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from samples import ARTICLE, ROOT
from transformers import AutoConfig, AutoModel, pipeline

import condense_select
from condense_select import (
    CandidateExtractor,
    CompressionControllableAbstractor,
    CondenseSelectConfig,
    CondenseSelectModel,
    SpanDeletionAbstractor,
)
from condense_select.configuration import FORMAT_VERSION
from condense_select.text.words import split_words

EXTRACTORS = {
    "paper": {},
    "contextual": {"contextual": True},
    "salience-pointer": {"extractor_encoder": "salience"},
    "coverage": {"extractor_encoder": "salience", "extractor_selector": "coverage"},
}


def same_weights(first, second):
    first, second = first.state_dict(), second.state_dict()
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)


@pytest.fixture
def saved(make_model, tmp_path):
    make_model().save_pretrained(tmp_path)
    return tmp_path


@pytest.mark.parametrize("extractor", EXTRACTORS)
@pytest.mark.parametrize("abstractor", ["rewriting", "deletion"])
def test_any_abstractor_works_with_any_extractor_and_survives_saving(make_model, tmp_path, abstractor, extractor):
    model = make_model(abstractor, **EXTRACTORS[extractor])
    model.save_pretrained(tmp_path / "first")
    assert isinstance(AutoConfig.from_pretrained(tmp_path / "first"), CondenseSelectConfig)
    loaded = AutoModel.from_pretrained(tmp_path / "first")
    summarize = pipeline("condense-then-select", model=loaded, num_sentences=2)
    summarize.save_pretrained(tmp_path / "second")

    [result] = summarize(ARTICLE)
    assert len(result["sentences"]) == 2
    assert pipeline("condense-then-select", model=str(tmp_path / "second"))(ARTICLE, num_sentences=2) == [result]
    files = {file.name: file for file in (tmp_path / "second").iterdir()}
    assert sorted(files) == ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    assert not any(str(tmp_path.parent).encode() in file.read_bytes() for file in files.values())


def test_folding_the_projection_keeps_the_word_vectors(make_stage, tmp_path):
    stage = make_stage(CompressionControllableAbstractor)
    stage.save_pretrained(tmp_path)
    loaded = CompressionControllableAbstractor.from_pretrained(tmp_path)
    words = ["ferry", "zebras"]
    assert loaded.embeddings.table.shape[1] == 16
    assert torch.allclose(loaded.embeddings.lookup(words), stage.embeddings.lookup(words), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "stage", "attribute"),
    [
        ("base", SpanDeletionAbstractor, "abstractor"),
        ("rewrite", CompressionControllableAbstractor, "abstractor"),
        ("rewrite", CandidateExtractor, "extractor"),
    ],
)
def test_a_stage_loads_from_a_composite_and_from_its_own_folder(request, tmp_path, name, stage, attribute):
    loaded = stage.from_pretrained(condense_select.checkpoint(name))
    assert same_weights(loaded, getattr(request.getfixturevalue(name).model, attribute))
    loaded.save_pretrained(tmp_path)
    assert same_weights(stage.from_pretrained(tmp_path), loaded)
    with pytest.raises(ValueError, match="lacks"):
        CondenseSelectModel.from_pretrained(tmp_path)


def test_stages_of_different_checkpoints_can_be_joined():
    abstractor = SpanDeletionAbstractor.from_pretrained(condense_select.checkpoint("base"))
    extractor = CandidateExtractor.from_pretrained(condense_select.checkpoint("rewrite"))
    [summary] = CondenseSelectModel.from_stages(abstractor, extractor).summarize(ARTICLE, max_words=40)
    assert "railway" in summary.text


def test_stages_with_different_tokenizers_cannot(make_stage, base):
    with pytest.raises(ValueError, match="same tokenizer"):
        CondenseSelectModel.from_stages(base.model.abstractor, make_stage(CandidateExtractor))


def test_a_missing_weight_is_an_error(saved):
    weights = load_file(saved / "model.safetensors")
    del weights["extractor.pointer.stop"]
    save_file(weights, saved / "model.safetensors", {"format": "pt"})
    with pytest.raises(ValueError, match=r"lacks 1 weights.*pointer\.stop"):
        CondenseSelectModel.from_pretrained(saved)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_truncated_file_is_an_error(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:-100])
    with pytest.raises(ValueError, match="damaged"):
        CondenseSelectModel.from_pretrained(saved)


@given(st.lists(st.text("abqzé1A_", min_size=1, max_size=9) | st.sampled_from(split_words(ARTICLE))))
def test_words_get_the_tokenizers_own_pieces(base, words):
    expected = [base.tokenizer.encode(word, add_special_tokens=False) for word in words]
    assert base.model.extractor.encoder.embeddings.pieces.split(words) == expected


def test_a_missing_tokenizer_is_an_error(saved):
    (saved / "tokenizer.json").unlink()
    with pytest.raises(ValueError, match=r"tokenizer.*missing"):
        CondenseSelectModel.from_pretrained(saved)


def test_a_newer_format_is_an_error(saved):
    config = json.loads((saved / "config.json").read_text())
    assert config["format_version"] == FORMAT_VERSION
    (saved / "config.json").write_text(json.dumps(config | {"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(ValueError, match="Upgrade condense-select"):
        pipeline("condense-then-select", model=str(saved))


def test_a_saved_config_spells_out_every_field(saved):
    """Or a later change of a default would change what an old checkpoint means."""
    config = json.loads((saved / "config.json").read_text())
    defaults = CondenseSelectConfig()
    assert {*defaults.stage_fields("abstractor"), *defaults.stage_fields("extractor")} <= set(config)


@pytest.mark.parametrize("folder", sorted((ROOT / "tests" / "saved").iterdir()), ids=lambda folder: folder.name)
def test_checkpoints_of_every_released_format_open_whole(folder):
    """Never regenerate these folders: they stand for what users have saved."""
    model = CondenseSelectModel.from_pretrained(folder)
    stored = load_file(folder / "model.safetensors")
    assert all(torch.equal(model.state_dict()[name], weight) for name, weight in stored.items())
    assert len(model.summarize(ARTICLE, num_sentences=2)[0].sentences) == 2


def test_bundled_checkpoints_are_small_and_half_precision():
    folders = [Path(condense_select.checkpoint(name)) for name in ("base", "rewrite")]
    assert sum(file.stat().st_size for folder in folders for file in folder.iterdir()) <= 45e6
    for folder in folders:
        assert {weight.dtype for weight in load_file(folder / "model.safetensors").values()} == {torch.float16}
    with pytest.raises(ValueError, match="base"):
        condense_select.checkpoint("large")
