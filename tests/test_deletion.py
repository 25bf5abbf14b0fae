import re
from itertools import combinations

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from samples import ARTICLE
from spacy.tokens import Doc

from condense_select.abstractors.deletion import best_deletion, closest_deletion
from condense_select.text.claims import Claim
from condense_select.text.document import Document
from condense_select.text.quotations import is_balanced
from condense_select.text.words import split_words
from condense_select.training.safe_spans import safe_spans


def may_delete(marked):
    """Whether the guards let the part between bars go, supposing that the scorer finds it grammatical."""
    before, inside, after = marked.split("|")
    document = Document.from_text(before + inside + after, split="lines")
    first = sum(end <= len(before) for end in document.ends)
    span = (first, first + len(split_words(inside)))
    claim = Claim(document, 0)
    return span in claim.deletable([span]) and claim.survives([span])


@pytest.mark.parametrize(
    "marked",
    [
        "The mayor|, a former teacher,| opened the new bridge over the river.",
        "The striker|, 24,| scored eight goals in six games for the club.",
        "|However,| the council did not approve the plan for the harbour.",
        "The mayor opened the new bridge over the river |on Monday|.",
        "The mayor |(pictured, left)| opened the new bridge over the river.",
        "The firm hired 40 welders for the new shipyard |and bought a crane|.",
        "The new drug lowers blood pressure in older adults |(Smith et al. 2010)|.",
        "The mayor told a |touching| story about the old bridge over the river.",
        "Jo Marsh|, 42,| said the club had cheated its loyal fans for years.",
        "|Leeds captain| Jo Marsh will not play in the cup final.",
    ],
)
def test_harmless_spans_can_go(marked):
    assert may_delete(marked)


FAULTS = {
    "negation": [
        "The new tax was |in no way| linked to the closure of the mill.",
        "The crew crossed the mountain pass in winter |without oxygen|.",
        "The firm tried |unsuccessfully| to buy the rival shipping line.",
        "The champion has never lost a final match |in Paris|.",
        "The board approved the merger of the banks|, which wasn't legal|.",
    ],
    "condition": [
        "The club will build a new training ground |if it wins promotion|.",
        "The ferry company keeps running the night boats |unless it snows|.",
        "Airline pilots are tested for emotional stability |and screened for illness when they are hired|.",
    ],
    "hedge": [
        "The driver |allegedly| stole the delivery van from the depot.",
        "The fire started in the hotel kitchen|, probably at night|.",
    ],
    "comparison": [
        "The treated patients slept two hours longer each night |than the others|.",
        "The village school is the largest employer of teachers |in Wales|.",
        "The runner became the first woman to win the race |in London|.",
    ],
    "limit of a number": [
        "The young striker scored eight goals for the club |in six games|.",
        "|Last year| the shipyard built 12 fishing boats for export.",
        "The storm destroyed 300 homes and several farms |in Cumbria|.",
        "The famous singer was driving his car at 50 mph |when he struck the jogger|.",
        "The drug cut deaths from stroke by 20% |(in men over sixty)|.",
        "The drug cut deaths from stroke by 20% |(95% CI 1 to 39)| overall.",
        "The new drug lowers blood pressure in older adults |(Figure 2; P≤0.1)|.",
    ],
    "attribution": [
        "The manager is a bully and a cheat|, according to his former player|.",
        "|Critics claim| the minister lied about the cost of the railway.",
        "The driver was drunk at the wheel of the bus|, police said|.",
        "The club cheated its loyal fans, according to |former captain| Jo Marsh.",
        "The club cheated its loyal fans for years, according to Jo Marsh|, a rival manager|.",
        "The club cheated its loyal fans for years, said Jo Marsh|, a rival manager|.",
        "Jo Marsh|, a rival manager,| claims the club cheated its loyal fans for years.",
    ],
    "verb that looks like an ornament": ["The two young pandas were seen |touching| noses at the city zoo."],
    "definition": [
        "Half of the patients joined the control group |(group A)| at the clinic.",
        "The trial counted patients with high release |(defined as the top quartile)| of the enzyme.",
        "The nurses took blood samples |immediately| before the infusion began.",
    ],
    "contrast": ["The man was charged with fraud at the bank |but later cleared|."],
    "inside a word": [
        "The win gave the team a |much|-needed boost before the final.",
        "The tourists visited the famous museum in New |York|.",
        "The company paid its new director $3|,500| for the report.",
        "The troops were sent home by the U.|S.| army after the war.",
        "The Reformed Church |(USA)| approved the change to its constitution.",
    ],
    "quotation or bracket": [
        'The coach called the referee "a disgrace |to the game|" after the match.',
        'The coach called the referee a "disgrace|" after the match|.',
        "The trial enrolled adults (aged 40 |or so) at the clinic| near the port.",
    ],
    "nothing left": [
        "The exhibition is on show |at the Harbour Gallery in Leeds|.",
        "It was a show which took place |in the old town hall|.",
        "At the crowded harbour festival it was young Rob|, who drew the crowd|.",
        "The large trial is registered with the ministry |and has the number| X14.",
    ],
    "stray comma": [
        "The young Seattle|, Washington|, native won the city marathon.",
        "The Charlottesville, |Virginia,| Police Department closed the long inquiry.",
        "Two officers stood outside the Ferguson|, Missouri|, Police Department all night.",
        "Nigel Park, |manager of the village team, also| felt cheated by the match referee.",
        "Nigel Park|, manager of the village team|, also felt cheated by the match referee.",
        "The old film, about a singing nun|, Maria,| is loved by millions of viewers.",
        "The effect of the treatment lasted for twelve months |[7]|, [8].",
    ],
    "half a clause": ["The trial recruited patients slowly and extra funds |and time were needed|."],
    "article": ["The museum bought a |really| old painting of the harbour at night."],
}


@pytest.mark.parametrize("marked", [pytest.param(text, id=kind) for kind, texts in FAULTS.items() for text in texts])
def test_spans_that_carry_the_claim_stay(marked):
    assert not may_delete(marked)


@pytest.mark.parametrize(
    ("text", "fillers"),
    [
        ("In addition, the drug did not lower blood pressure in 40 adults.", ["In addition,"]),
        ("The mayor has sold the old harbour, it emerged last night.", [", it emerged last night"]),
        ("The mayor has sold the old harbour, the Harbour Times can reveal.", [", the Harbour Times can reveal"]),
        ("The mayor said that she had never sold the old harbour.", ["that"]),
        ("The mayor said that she had left and that the harbour was sold.", []),
        ("The mayor said that was the end of the old harbour.", []),
        ("The mayor has sold the old harbour, it has been claimed.", []),
        ("The mayor kept a diary, which only her lawyer can reveal.", []),
        ("In addition to the harbour, the mayor sold the old ferry.", []),
        ("Briefly, the mayor was the richest woman in the old town.", []),
        ("In the meantime, passengers should take the old ferry.", []),
        ("For example, a driver drinks two beers and crashes his car.", []),
        ("Finally, and worst of all, the mayor sold the old ferry.", []),
        ('"In fact, the mayor sold the old ferry," her rival said.', []),
    ],
)
def test_fillers_go_without_the_scorer(text, fillers):
    document = Document.from_text(text)
    assert [document.quote(*span) for span in Claim(document, 0).deletable([])] == fillers


spans = st.tuples(st.integers(0, 10), st.integers(1, 4)).map(lambda pair: (pair[0], pair[0] + pair[1]))


def separate_sets(all_spans):
    for size in range(len(all_spans) + 1):
        for chosen in combinations(sorted(all_spans), size):
            if all(a[1] < b[0] for a, b in combinations(chosen, 2)):
                yield list(chosen)


@given(st.dictionaries(spans, st.integers(-5, 9), max_size=7))
def test_dynamic_programming_finds_the_best_deletion(gains):
    found = best_deletion(gains)
    assert found in list(separate_sets(gains))
    assert sum(map(gains.get, found)) == max(sum(map(gains.get, chosen)) for chosen in separate_sets(gains))


@given(st.sets(spans, max_size=7), st.integers(0, 12))
def test_without_worth_it_aims_at_a_number_of_words(all_spans, target):
    def miss(chosen):
        return abs(sum(last - first for first, last in chosen) - target)

    assert miss(closest_deletion(list(all_spans), target, [])) == min(map(miss, separate_sets(all_spans)))


def test_what_is_worth_most_is_kept(base):
    text = "The mayor, a former teacher, opened the new bridge over the river on Monday."
    document = Document.from_text(text)

    def shortest(valued):
        worth = np.array([1.0 if word in valued else 0.05 for word in document.words])
        return base.model.abstractor.condense([document], worths=[worth])[0][-1].text

    assert shortest(["former", "teacher"]) == text.replace(" on Monday", "")
    assert shortest(["on", "monday"]) == text.replace(", a former teacher,", "")


def test_base_keeps_source_words_in_order_at_the_reported_spans(base):
    [result] = base(ARTICLE, return_candidates=True, ratio=1.0)
    condensed = [candidate for own in result["candidates"] for candidate in own[1:]]
    assert len(condensed) >= 5
    for candidate in condensed:
        edges = [edge for span in candidate["spans"] for edge in span]
        assert edges == sorted(edges)
        kept = " ".join(ARTICLE[start:end] for start, end in candidate["spans"])
        assert re.findall(r"\w+", kept.lower()) == re.findall(r"\w+", candidate["text"].lower())
        assert is_balanced(candidate["text"])


@pytest.mark.parametrize("note", [" (pictured, left)", " (shown)", ", pictured with her son,"])
def test_notes_about_photographs_are_cut(base, note):
    [result] = base(f"Maria Lopez{note} won the city marathon in record time.")
    assert result["summary_text"] == "Maria Lopez won the city marathon in record time."


def test_other_languages_are_never_condensed(bundled):
    text = "Die Stadt, ein alter Hafen (am Meer), hat am Montag ca. drei neue Schulen für die Kinder eröffnet."
    [result] = bundled(text, return_candidates=True)
    assert [[candidate["text"] for candidate in own] for own in result["candidates"]] == [[text]]


def parse(table):
    """Build a parse from rows of word, tag, dependency and head."""
    words, tags, dependencies, heads = zip(*(row.split() for row in table.split(";")), strict=True)
    kinds = {"VB": "VERB", "NNP": "PROPN", "NN": "NOUN"}
    return Doc(
        spacy.blank("en").vocab,
        list(words),
        spaces=[following not in ",." for following in words[1:]] + [False],
        tags=list(tags),
        pos=[next((kind for start, kind in kinds.items() if tag.startswith(start)), "X") for tag in tags],
        lemmas=[word.lower() for word in words],
        deps=list(dependencies),
        heads=list(map(int, heads)),
    )


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "Ann NNP nsubj 5; , , punct 0; a DT det 3; nurse NN appos 0; , , punct 0; won VBD ROOT 5; gold NN dobj 5;"
            "on IN prep 5; Monday NNP pobj 7; . . punct 5",
            [", a nurse,", "on Monday"],
        ),
        (  # the closing comma belongs to the attribution
            "Rain NN nsubj 1; hit VBD ccomp 8; Bath NNP dobj 1; , , punct 2; a DT det 5; city NN appos 2; , , punct 8;"
            "police NNS nsubj 8; said VBD ROOT 8; . . punct 8",
            [", a city"],
        ),
        ("Trains NNS nsubj 2; will MD aux 2; stop VB ROOT 2; on IN prep 2; Monday NNP pobj 3; . . punct 2", []),
    ],
)
def test_the_rules_over_a_parse(table, expected):
    sentence = parse(table)
    assert [sentence.text[start:end] for start, end in safe_spans(sentence)] == expected
