import pytest
import torch
from samples import PAIRS

from condense_select import CompressionControllableAbstractor
from condense_select.abstractors.tracing import can_rewrite, is_faithful, trace
from condense_select.text.candidate import GENERATED, Candidate
from condense_select.text.document import Document
from condense_select.text.words import split_words
from condense_select.training import RewritingLikelihood

VARIANTS = ["compression-control", "top-k", "long-short", "two-to-one"]
SOURCE = "The ferry company, a family firm, ordered two electric boats from the yard on Monday."
VERSIONS = {
    "low": "The ferry company ordered two electric boats from the yard.",
    "high": "The ferry company ordered electric boats.",
}


@pytest.fixture(scope="module")
def abstractor(make_stage):
    """All three networks, overfitted to two versions of one sentence."""
    model = make_stage(CompressionControllableAbstractor, abstractor_variants=VARIANTS)
    objective = RewritingLikelihood(model)
    rows = [
        {"source": " ".join(split_words(SOURCE)), "secondary": secondary, "target": " ".join(split_words(target))}
        for target in VERSIONS.values()
        for secondary in ("", "gulls circled .")
    ]
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(120):
        optimizer.zero_grad()
        objective(rows).backward()
        optimizer.step()
    return model


def versions(abstractor, variants, text=SOURCE):
    abstractor.config.abstractor_variants = variants
    [candidates] = abstractor.condense([Document.from_text(text)], [[0]])
    return [(candidate.level, candidate.text) for candidate in candidates]


def test_the_level_decides_the_version(abstractor):
    assert versions(abstractor, ["compression-control"]) == [("original", SOURCE), *VERSIONS.items()]


def test_top_k_takes_the_best_of_the_beam(abstractor):
    assert sorted(versions(abstractor, ["top-k"])[1:]) == sorted(VERSIONS.items())


def test_long_short_takes_the_extremes_of_the_beam(abstractor):
    _, (_, longest), (_, shortest) = versions(abstractor, ["long-short"])
    assert len(longest) >= len(VERSIONS["low"]) > len(VERSIONS["high"]) >= len(shortest)


def test_two_to_one_reads_a_neighbour(abstractor):
    _, version = versions(abstractor, ["two-to-one"], SOURCE + " Gulls circled.")
    assert version in VERSIONS.items()


def test_a_union_has_each_version_once(abstractor):
    assert versions(abstractor, ["compression-control", "top-k"]) == [("original", SOURCE), *VERSIONS.items()]


def test_batching_changes_no_beam(abstractor):
    sources = [split_words(SOURCE), *(split_words(pair["summary"]) for pair in PAIRS)]
    together = abstractor.generate_words(sources, "compression-control")
    assert together == [abstractor.generate_words([source], "compression-control")[0] for source in sources]
    assert len(together[0][0]) > 1


def test_a_large_rank_penalty_keeps_siblings_from_crowding_the_beam(abstractor, monkeypatch):
    monkeypatch.setattr(abstractor.config, "abstractor_rank_penalty", 1e3)
    [[beam]] = abstractor.generate_words([split_words(SOURCE)], "top-k")
    assert len({words[0] for words in beam}) == len(beam) > 1


def test_tracing_prefers_long_runs():
    source = split_words("the dog saw the big cat")
    assert trace(split_words("the big cat is a dog"), source, range(6)) == [3, 4, 5, GENERATED, GENERATED, 1]


def judge(source, rewritten):
    document = Document.from_text(source)
    words = split_words(rewritten)
    positions = trace(words, document.words, document.positions(0))
    return is_faithful(Candidate.condensed(document, 0, words, positions, "low"), document)


NEWS = "On Monday, Ann Reed and Tom Hale bought more than 3.5 tonnes of low-grade coal in Leeds. They met Obama."


def test_a_faithful_rewrite_passes():
    assert judge(NEWS, "Ann Reed and Tom Hale bought more than 3.5 tonnes of low-grade coal in Leeds.")


@pytest.mark.parametrize(
    ("source", "rewritten"),
    [
        (NEWS, "Obama, Ann Reed and Tom Hale bought coal in Leeds."),
        ("On Monday, Ann Reed near Tom Hale bought coal in Leeds.", "Ann Reed Hale bought coal in Leeds."),
        (NEWS, "Ann Reed and Tom Hale bought seven more than 3.5 tonnes of coal in Leeds."),
        (NEWS, "Ann Reed and Tom Hale bought more than 3 tonnes of low-grade coal in Leeds."),
        (NEWS, "Ann Reed and Tom Hale bought 3.5 tonnes of low-grade coal in Leeds."),
        (NEWS, "Ann Reed and Tom Hale bought more than 3.5 tonnes of grade coal in Leeds."),
        (NEWS, "Ann Reed and Tom Hale bought coal in Leeds coal in Leeds."),
        (NEWS, "Ann Reed and Tom Hale bought more than 3.5 tonnes of low-grade."),
        ("An aide told reporters that the old king had fallen ill.", "The old king had fallen ill."),
        ("The old mill did not close its doors in the winter.", "The old mill did close its doors."),
        ("Jo Marsh, head of the rail union, said talks went well.", "Jo Marsh, head of the rail union."),
        ("It is the strongest storm to hit land since the year 2013.", "It is the strongest storm to hit land."),
        ("As the crew tried to film the tortoises, the animals fled.", "As the crew tried to film the tortoises."),
        ("Local fans petitioned to have the show brought to Leeds.", "Local fans have the show brought to Leeds."),
        ("But in old Leeds, runners say they run to be free.", "Old Leeds, runners say they run to be free."),
        ("The lawyer argues in favour of closing the whole police force.", "The lawyer argues in favour of closing."),
    ],
)
def test_an_unfaithful_rewrite_is_discarded(source, rewritten):
    assert not judge(source, rewritten)


def test_a_speech_is_not_rewritten():
    document = Document.from_text(
        'She called it "a fine day". "We will build the line and we will pay for it," she said.'
    )
    assert [can_rewrite(document, sentence) for sentence in (0, 1)] == [True, False]


def test_generated_apostrophes_and_hyphens_join_their_words():
    words = ["it", "'", "s", "a", "long", "-", "lost", "ferry", "."]
    version = Candidate.condensed(Document.from_text("The ferry came back."), 0, words, [-1] * 7 + [1, 4], "low")
    assert version.text == "It's a long-lost ferry."
