import json
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import datasets
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import ARTICLE, PAIRS, long_report
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

import condense_select
from condense_select.workers import processes_for

TEXTS = [PAIRS[0]["article"], "", ARTICLE, " \n", PAIRS[1]["article"]]


def texts_of(result):
    return [sentence["text"] for sentence in result["sentences"]]


def test_the_result(bundled):
    [result] = bundled(ARTICLE)
    assert json.loads(json.dumps(result)) == result
    assert result["summary_text"] == " ".join(texts_of(result))
    assert "Marrow Bay" in result["summary_text"]
    assert 25 <= len(result["summary_text"].split()) <= 90
    numbers = [sentence["index"] for sentence in result["sentences"]]
    assert numbers == sorted(set(numbers))
    for sentence in result["sentences"]:
        assert list(sentence) == ["text", "index", "start", "end", "spans", "level", "score"]
        assert (sentence["text"] == ARTICLE[sentence["start"] : sentence["end"]]) == (sentence["level"] == "original")
        for start, end in sentence["spans"]:
            assert sentence["start"] <= start < end <= sentence["end"]
            assert ARTICLE[start:end].lower() in sentence["text"].lower()


@pytest.mark.parametrize("batch_size", [1, 2, 16])
def test_a_summary_does_not_depend_on_its_batch(bundled, batch_size):
    assert bundled(TEXTS, batch_size=batch_size) == [bundled(text)[0] for text in TEXTS]


def test_a_long_list_is_shared_between_processes(base, monkeypatch):
    monkeypatch.setattr(sys.modules["condense_select.pipeline"], "processes_for", lambda texts: min(texts // 10, 2))
    assert base(TEXTS * 5) == base(TEXTS) * 5


def test_no_process_is_forked_beside_another_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(processes_for, 10_000).result() == 1


def test_the_callers_thread_setting_is_left_alone(base):
    threads = torch.get_num_threads()
    base(TEXTS)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == threads


def test_every_kind_of_collection(base):
    table = datasets.Dataset.from_dict({"article": TEXTS})
    expected = base(TEXTS)
    assert expected[1] == expected[3] == {"summary_text": "", "sentences": []}
    assert base(tuple(TEXTS)) == base(table["article"]) == base(table.to_pandas()["article"]) == expected
    assert list(base(iter(TEXTS))) == list(base(KeyDataset(table, "article"))) == expected
    assert base([]) == []


def test_a_generator_is_read_a_batch_at_a_time(base):
    texts = (text for text in TEXTS)
    next(base(texts, batch_size=2))
    assert list(texts) == TEXTS[2:]


def test_inside_dataset_map_with_two_processes(base):
    expected = [result["summary_text"] for result in base(TEXTS)]  # the parent's threads are running by now
    table = datasets.Dataset.from_dict({"article": TEXTS})
    mapped = table.map(lambda row: {"summary": base(row["article"])[0]["summary_text"]}, num_proc=2)
    assert mapped["summary"] == expected


@pytest.mark.parametrize(
    "inputs", [None, 7, b"text", {"text": "a"}, ["a", None], [["a"]], datasets.Dataset.from_dict({"a": ["b"]})]
)
def test_what_is_not_text_is_refused(base, inputs):
    with pytest.raises(TypeError, match=r"string|column"):
        base(inputs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_wrds": 5}, "Unknown option max_wrds"),
        ({"max_words": 0}, "at least 1"),
        ({"num_sentences": 2.5}, "whole number"),
        ({"ratio": 20}, "at most 1"),
        ({"ratio": 0.2, "num_sentences": 2}, "one of them"),
        ({"max_words": 20, "min_length": 5}, "not both"),
        ({"min_length": 30, "max_length": 20}, "above max_length"),
        ({"split": "words"}, "split must be"),
        ({"do_sample": True}, "only do_sample=False"),
        ({"batch_size": 0}, "batch_size"),
    ],
)
def test_bad_options_are_refused(base, options, message):
    with pytest.raises(ValueError, match=message):
        base(ARTICLE, **options)


@pytest.mark.parametrize("name", ["base", "rewrite"])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_dtype(name, dtype):
    summarize = pipeline("condense-then-select", model=condense_select.checkpoint(name), dtype=dtype, device="cpu")
    assert {parameter.dtype for parameter in summarize.model.parameters()} == {dtype}
    assert "Marrow Bay" in summarize(ARTICLE)[0]["summary_text"]


def test_without_condensing(bundled):
    [result] = bundled(ARTICLE, condense=False, num_sentences=5)
    assert {sentence["level"] for sentence in result["sentences"]} == {"original"}


def test_candidates_cover_every_sentence_and_change_nothing(bundled):
    [result] = bundled(ARTICLE, return_candidates=True)
    candidates = result.pop("candidates")
    assert [result] == bundled(ARTICLE)
    assert [(own[0]["index"], own[0]["level"]) for own in candidates] == [(i, "original") for i in range(19)]
    assert all(sentence in candidates[sentence["index"]] for sentence in result["sentences"])
    assert any(len(own) > 1 for own in candidates)


@settings(max_examples=25)
@given(st.integers(1, 120))
def test_max_words(base, limit):
    [result] = base(ARTICLE, max_words=limit)
    assert len(result["summary_text"].split()) <= limit
    assert bool(result["sentences"]) == (limit >= 6)  # "A decision is due in September."


def test_a_shorter_candidate_fits_where_the_sentence_does_not(base):
    text = "The mayor, a former teacher from the coast, opened the new bridge over the river."
    assert base(text, max_words=10)[0]["summary_text"] == "The mayor opened the new bridge over the river."


@pytest.mark.parametrize("count", [1, 3, 7, 19, 40])
def test_num_sentences(bundled, count):
    assert len(bundled(ARTICLE, num_sentences=count)[0]["sentences"]) == min(count, 19)


def test_num_sentences_within_max_words(bundled):
    [result] = bundled(ARTICLE, num_sentences=4, max_words=45)
    assert len(result["sentences"]) == 4
    assert len(result["summary_text"].split()) <= 45


@pytest.mark.parametrize("ratio", [0.1, 0.3, 0.6])
def test_ratio(bundled, ratio):
    limit = ratio * len(ARTICLE.split())
    assert limit - 15 <= len(bundled(ARTICLE, ratio=ratio)[0]["summary_text"].split()) <= limit


@pytest.mark.parametrize(("least", "most"), [(30, 130), (5, 20), (150, 160), (77, 77)])
def test_a_call_written_for_transformers_4(bundled, least, most):
    [result] = bundled(ARTICLE, max_length=most, min_length=least, do_sample=False, truncation=True)
    assert least <= len(bundled.tokenizer.tokenize(result["summary_text"])) <= most


def test_a_long_document_is_read_to_its_end(bundled):
    text = long_report(1600)  # three sections
    [result] = bundled(text)
    assert len(result["sentences"]) > len(bundled(long_report(30))[0]["sentences"])
    assert result["sentences"][-1]["start"] > len(text) / 2


def test_a_long_summary_keeps_to_its_budget(base):
    text = long_report(1000)
    assert len(base(text, num_sentences=150)[0]["sentences"]) == 150
    assert 0.19 <= len(base(text, ratio=0.2)[0]["summary_text"].split()) / len(text.split()) <= 0.2
    assert 2000 <= len(base.tokenizer.tokenize(base(text, min_length=2000, max_length=2005)[0]["summary_text"])) <= 2005


@pytest.mark.parametrize("width", [40, 72])
def test_wrapping_changes_no_summary(bundled, width):
    wrapped = "\r\n\r\n".join("\r\n".join(textwrap.wrap(part, width)) for part in ARTICLE.split("\n\n"))
    assert bundled(wrapped)[0]["summary_text"] == bundled(ARTICLE)[0]["summary_text"]


@pytest.mark.parametrize("change", [str.lower, str.upper])
def test_text_in_one_case_stays_in_it(bundled, change):
    summary = bundled(change(ARTICLE))[0]["summary_text"]
    assert summary == change(summary)
    assert change("Marrow Bay") in summary


@pytest.mark.parametrize("text", ["The bridge is closed.", "Hello", "!!!", "🎉", "नेपाल एक सुन्दर देश हो।"])
def test_one_short_sentence_is_its_own_summary(bundled, text):
    assert bundled(text)[0]["summary_text"] == text


def test_a_transcript_without_punctuation(bundled):
    transcript = " ".join(word.strip('.,"') for word in ARTICLE.lower().split())
    assert 15 <= len(bundled(transcript)[0]["summary_text"].split()) <= 120


def test_repeated_sentences_are_selected_once(bundled):
    [result] = bundled(ARTICLE * 4, num_sentences=6)
    assert len({(ARTICLE * 4)[sentence["start"] : sentence["end"]] for sentence in result["sentences"]}) == 6


@given(st.text() | st.lists(st.sampled_from([*ARTICLE.split()[:60], *".,\"'()\n—\ud800"]), max_size=80).map(" ".join))
def test_any_text_gets_a_summary_traced_to_it(base, text):
    [result] = base(text)
    assert bool(result["sentences"]) == bool(text.strip())
    for sentence in result["sentences"]:
        kept = "".join(text[start:end] for start, end in sentence["spans"])
        assert "".join(kept.split()).casefold().rstrip(".") == sentence["text"].replace(" ", "").casefold().rstrip(".")
