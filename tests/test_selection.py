"""Budgets, coverage and readability: the rules that every selector obeys."""

from itertools import combinations, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from samples import long_report

from condense_select import CondenseSelectConfig
from condense_select.extractor.budget import Budget, Choices
from condense_select.extractor.coverage import Coverage, coverage_search
from condense_select.extractor.features import Terms
from condense_select.extractor.reading import Reading
from condense_select.text.candidate import Candidate
from condense_select.text.document import Document
from condense_select.text.readability import Readability


def originals(document):
    return [Candidate.original(document, number) for number in range(document.num_sentences)]


def coverage_of(text, length, candidates=originals):
    """Every term is in the reference once with probability 0.5 and twice with 0.1, and every bigram with 0.2."""
    document = Document.from_text(text)
    terms = Terms.of(document.words, document.bounds)
    size = len(document.words)
    reading = Reading(terms, np.tile([0.5, 0.1, 0], (size, 1)), np.full(size, 0.2), np.zeros(size), None, length, None)
    return Coverage(reading, candidates(document), CondenseSelectConfig(extractor_alignment_weight=0)), document


def test_coverage_counts_what_is_already_covered_for_less():
    coverage, _ = coverage_of("Red foxes run. Red fox, red.", length=4)
    assert coverage.gains(coverage.empty) == pytest.approx([3 * 0.5 + 2 * 0.2, 0.5 + 0.5 + 0.1 + 2 * 0.2])
    after_first = coverage.add(coverage.empty, 0)
    assert coverage.gains(after_first)[1] == pytest.approx(0.1 + 0.1 + 0 + 0.2)
    # The mean of ROUGE-1 F1, 2 * 1.5 / (3 + 4), and its like for bigrams, 2 * 0.4 / (3 + 4).
    assert coverage.score(after_first) == pytest.approx((3 / 7 + 0.8 / 7) / 2)


def test_a_cut_breaks_its_bigram():
    def cut(document):
        return [Candidate.condensed(document, 0, ["red", "run", "."], [0, 2, 3], "low")]

    coverage, _ = coverage_of("Red foxes run.", 4, cut)
    assert coverage.gains(coverage.empty) == pytest.approx([1.0])


def test_the_search_finds_the_best_set_within_the_budget():
    text = "Red foxes hunt voles near farms. Owls sleep late. Bees make honey. Red deer graze."
    coverage, document = coverage_of(text, length=20)
    sizes = [6, 3, 3, 3]
    choices = Choices(originals(document), sizes, Budget(most=9), Readability(document))

    def score(chosen):
        summary = coverage.empty
        for number in chosen:
            summary = coverage.add(summary, number)
        return coverage.score(summary)

    fitting = [c for n in (1, 2, 3) for c in combinations(range(4), n) if sum(sizes[i] for i in c) <= 9]
    assert score(coverage_search(coverage, choices, beam_size=3)) == pytest.approx(max(map(score, fitting)))


@given(
    st.lists(st.lists(st.integers(1, 9), min_size=1, max_size=2), min_size=1, max_size=5),
    st.integers(0, 25),
    st.none() | st.integers(0, 6),
    st.none() | st.integers(1, 4),
    st.randoms(),
)
def test_any_order_of_preference_meets_a_budget_that_can_be_met(sizes_of, least, slack, count, random):
    most = None if slack is None else max(least + slack, 1)
    document = Document.from_text(" ".join(f"Owl{i} saw vole{i}." for i in range(len(sizes_of))))
    candidates = [Candidate.original(document, i) for i, own in enumerate(sizes_of) for _ in own]
    sizes = [size for own in sizes_of for size in own]
    choices = Choices(candidates, sizes, Budget(least, most, count), Readability(document))

    chosen = ()
    scores = np.array([random.random() for _ in sizes])
    while not choices.may_stop(chosen) and (number := next(choices.extensions(chosen, scores), None)) is not None:
        chosen += (number,)

    def meets(picked):
        return picked and least <= sum(picked) <= (most or 99) and count in (None, len(picked))

    possible = any(meets([s for s in picked if s]) for picked in product(*([0, *own] for own in sizes_of)))
    assert choices.exact == possible
    assert bool(meets([sizes[number] for number in chosen])) == possible
    assert sum(sizes[number] for number in chosen) <= (most or 99)
    assert bool(chosen) == (min(sizes) <= (most or 99))
    assert len({candidates[number].sentence for number in chosen}) == len(chosen)


STORY = "Maria Lopez won the city marathon. Rain soaked the course. Organisers counted nine thousand finishers."


def offered(sentence, chosen=()):
    """Whether a selector is offered a sentence that follows STORY's second one."""
    document = Document.from_text(STORY.replace("Organisers", f"\n\n{sentence}\n\nOrganisers"))
    candidates = originals(document)
    choices = Choices(candidates, [1] * len(candidates), Budget(), Readability(document))
    return 2 in choices.extensions(chosen, np.zeros(len(candidates)))


@pytest.mark.parametrize(
    "sentence",
    [
        "Scroll down for video.",
        "Maria Lopez (pictured, left) crosses the line.",
        "Maria Lopez, right, hugs her coach.",
        "Race results",
        "Maria Lopez crosses the finish line in the rain after she led for an hour",
        "Maria Lopez was photographed at the finish line with her two children .",
        "Exhausted: Maria Lopez crosses the line.",
        "Back in town: Maria Lopez won the same race two years ago .",
        "This is the medal that Maria Lopez was given at the finish line",
        "Maria Lopez said that the weather in the hills was as follows: .",
        "Click here to see the full results.",
        "Sam Park contributed to this report.",
        '"We trained all winter for this.',
        "She trained all winter.",
        "But the course record still stands.",
        "This surprised the other runners.",
    ],
)
def test_what_cannot_open_a_summary(sentence):
    assert offered("The course record still stands.")
    assert not offered(sentence)


def test_a_list_item_that_states_something_is_offered_with_a_full_stop():
    item = "The course record was broken by almost two minutes this year"
    assert offered(f"- {item}")
    assert Candidate.original(Document.from_text(f"{STORY}\n\n- {item}"), 3).text == f"{item}."


@pytest.mark.parametrize("marker", ["-", "•", "1."])
def test_a_label_opens_a_list_item_and_not_only_a_caption(marker):
    assert offered(f"{marker} Record: The best time was cut by almost two minutes this year")


@pytest.mark.parametrize("gap", [" . ", "\n\n", "\f"])
def test_neither_half_of_a_broken_sentence_is_offered(gap):
    broken = f"The club had planned a new course through the old harbour and{gap}the hills, which was never used."
    readability = Readability(Document.from_text(f"{STORY} {broken} Rain fell all day."))
    assert [readability.is_prose(number) for number in range(2, 6)] == [True, False, False, True]


def test_a_pronoun_needs_its_referent():
    document = Document.from_text("Rain soaked the course. Maria Lopez won the marathon. She trained all winter.")
    rain, maria, she = originals(document)
    assert Readability(document).follows(she, [maria])
    assert not Readability(document).follows(she, [rain])


def test_the_middle_of_a_speech_is_not_passed_off_as_fact():
    document = Document.from_text('"We ran well. The rival club cheats. Everyone knows," she said. Rain fell later.')
    assert [Readability(document).stands_alone(own) for own in originals(document)] == [False, False, False, True]


def test_a_summary_does_not_repeat_itself():
    assert not offered("The city marathon was won by Maria Lopez.", chosen=(0,))
    assert offered("Maria Lopez coaches children at weekends near home.", chosen=(0,))


@pytest.mark.parametrize(("cumulative", "expected"), [(False, 20), (True, 4)])
def test_a_pointer_that_is_never_sure_stops_at_its_median_length(make_model, cumulative, expected):
    model = make_model(extractor_cumulative_stop=cumulative, extractor_reading_rules=False)
    taken = iter(range(21))

    def one_chance_in_five(memory, *_):  # 0.8 to the power of 4 is the first under a half
        return torch.tensor([(20 - next(taken)) / 4 + 1e-9, *[1.0] * 20]).log(), None

    model.extractor.pointer.forward = one_chance_in_five
    assert len(model.summarize(long_report(20), condense=False)[0].sentences) == expected
