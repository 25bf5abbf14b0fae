import textwrap
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import ARTICLE

from condense_select.text.candidate import GENERATED, Candidate, compression_level
from condense_select.text.document import MAX_CHARACTERS, Document
from condense_select.text.language import is_english
from condense_select.text.quotations import is_balanced
from condense_select.text.words import split_words


def sentences(text, **options):
    document = Document.from_text(text, **options)
    return [document.sentence_text(number) for number in range(document.num_sentences)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Bring fruit, e.g. Cox apples.", "Dr. Lee will cook at 5 p.m. on Friday."],
        [
            "The count resumes at 10 a.m. Tuesday.",
            "It ends at 5 p.m. ET, she said.",
            "Polls shut at 9 p.m.",
            "All left.",
        ],
        ["Fans missed the 6:30 p.m. Leeds train.", "The next left at 8 p.m. London time."],
        ["Ahmed et al. (2019) found no effect.", "See Fig. 2 for the data."],
        ["The rate fell to 3.5%.", "It was 4.1% in the U.S. last year."],
        ['"We are ready.', 'We have trained all year," she said.', "The race is on Sunday."],
        ["“Stop!” he shouted.", "Nobody moved."],
        ["‘It’s over.’", "The crowd left."],
        ["Risk rose with age.1,2", "Diet mattered less.[3]", "Sleep did not."],
        ["We won the cup! 🎉🎉", "The parade is on Monday."],
        ["it rained all day.", "dr. lee stayed at home."],
        ["Jo Marsh lifts the cup (left)", "The final ended 2-1."],
        ["She called the food 'disgusting'", "Now, she cooks for herself."],
        ["Jo Marsh with her 'lucky boots'", "When she was ten, she won."],
        ['The jury found that Ann Williams\' "Blue Lines" copied the song.'],
        ["It was old.", "(The mill had no heirs. It was sold.)", "Mayor Lee bought it."],
        ["She met Ann Lee (D-Calif.) Tuesday in the capital."],
        ["He had two plans: A) Sell the farm.", "B) Move to town.", "Then it rained.", "The farm flooded."],
        ["The rate fell (Fig. 2).", "It rose later (see Fig. B).", "Nobody knows why."],
        ["He had two plans: (i) Sell the farm.", "(ii) Move to town.", "Then it rained.", "The farm flooded."],
        ["It was shut (see below.", *["The farm flooded."] * 20, "It rained (again)."],
        ["THE ROAD IS CLOSED.", "USE THE FERRY."],
        ["Open notes.txt or visit www.example.com/a.Html today.", "Then log out."],
    ],
)
def test_sentence_boundaries(expected):
    assert sentences(" ".join(expected)) == expected


def test_missing_space_after_a_full_stop():
    assert sentences("The bridge is closed.Drivers must wait.") == ["The bridge is closed.", "Drivers must wait."]


def test_accents_may_be_characters_of_their_own():
    text = "Zoë Muñoz opened a café in Västerås. It is busy."
    composed, decomposed = (Document.from_text(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    assert (decomposed.words, decomposed.bounds) == (composed.words, composed.bounds)
    assert decomposed.quote(0, 2) == unicodedata.normalize("NFD", "Zoë Muñoz")


def test_scripts_without_spaces():
    assert sentences("桥关闭了。请坐渡轮。") == ["桥关闭了。", "请坐渡轮。"]


def test_markdown_markers_code_and_tables_are_in_no_sentence():
    text = (
        "# Plan\nWe move in May.\n\n- Pack the books\n- Sell the piano\n\n1. Call the bank\n2. Book a van\n\n"
        "```python\nx = 1\n```\n\n| a | b |\n|---|---|\n\n> Moving is hard.\n"
    )
    assert sentences(text) == [
        "Plan",
        "We move in May.",
        "Pack the books",
        "Sell the piano",
        "Call the bank",
        "Book a van",
        "Moving is hard.",
    ]


def test_bullets_that_lost_their_line_breaks():
    expected = ["Do three things.", "Pack the books.", "They are heavy.", "Sell the piano", "Weigh it in N•m."]
    assert sentences("{} • {} {} • {} • {}".format(*expected)) == expected


def test_a_heading_needs_no_blank_line():
    text = "Results\nThe treated group recovered two days sooner than the others did."
    assert sentences(text) == text.split("\n")


@pytest.mark.parametrize(
    "dateline",
    [
        "LONDON, England (CNN) -- ",
        "(CNN)",
        "Washington (CNN)",
        "New York (CNN) ",
        "PHOENIX, Arizona -- ",
        "OSLO (Reuters) - ",
        "(Harbour Times) -- ",
        "(Gazette.com)",
    ],
)
def test_datelines_are_left_out(dateline):
    assert sentences(dateline + "Prices rose.") == ["Prices rose."]


def test_split_lines_takes_each_line_as_it_is():
    assert sentences("One. Still one\r\n\r\n two\n", split="lines") == ["One. Still one", "two"]


def test_text_without_punctuation_is_cut_into_pieces():
    pieces = sentences("so we looked at the budget and we agreed to wait " * 40)
    assert len(pieces) > 8
    assert all(15 <= len(piece.split()) <= 50 for piece in pieces)


@given(st.integers(25, 200), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["", "   "]))
def test_wrapping_changes_no_sentence(width, line_end, indent):
    paragraphs = [
        textwrap.wrap(part, width, subsequent_indent=indent, break_on_hyphens=False) for part in ARTICLE.split("\n\n")
    ]
    assert sentences((2 * line_end).join(map(line_end.join, paragraphs))) == sentences(ARTICLE)


@given(
    st.text() | st.text("aB1 .!?\"'’“”\n\r#-*>|`()[]\ud800é\u0301😀İ\x1c\x85\ufeff"),
    st.sampled_from(["sentences", "lines"]),
)
def test_offsets_index_the_callers_string(text, split):
    document = Document.from_text(text, split)
    assert [split_words(text[a:b]) for a, b in zip(document.starts, document.ends, strict=True)] == [
        [word] for word in document.words
    ]
    assert all(a < b for a, b in pairwise(document.bounds))
    assert document.bounds[-1] == len(document.words)


def test_a_document_over_the_limit_is_refused():
    with pytest.raises(ValueError, match="limit is 30,000,000"):
        Document.from_text("a" * (MAX_CHARACTERS + 1))


def test_a_condensed_sentence_is_cased_and_spaced_like_its_source():
    text = "However, the iPhone's $3.50 add-on, a toy, sold well."
    document = Document.from_text(text)
    kept = [*range(2, 13), *range(17, 20)]
    candidate = Candidate.condensed(document, 0, [document.words[i] for i in kept], kept, "low")
    assert candidate.text == "The iPhone's $3.50 add-on sold well."
    assert [text[a:b] for a, b in candidate.spans(document)] == ["the iPhone's $3.50 add-on", "sold well."]


def test_generated_words_have_no_span():
    document = Document.from_text("The dam burst, Reed confirmed.")
    words, positions = ["reed", "says", "the", "dam", "burst", "."], [4, GENERATED, 0, 1, 2, GENERATED]
    candidate = Candidate.condensed(document, 0, words, positions, "low")
    assert candidate.text == "Reed says the dam burst."
    assert candidate.spans(document) == [[15, 19], [0, 13]]


def test_compression_is_high_when_over_half_is_removed():
    assert [compression_level(10, kept) for kept in (4, 5, 12)] == ["high", "low", "low"]


@pytest.mark.parametrize(
    ("text", "balanced"),
    [
        ('He said "no" (twice).', True),
        ("The boys' coach didn't like the '80s.", True),
        ("She called it ‘a win’.", True),
        ('We are ready," she said.', False),
        ('Go," he said, "and hurry.', False),
        ("It rose (by a third.", False),
    ],
)
def test_balance(text, balanced):
    assert is_balanced(text) == balanced


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("The mayor of La Paz opened the market.", True),
        ("Die Stadt hat am Montag in Bonn ca. drei neue Schulen eröffnet.", False),
        ("Le maire a ouvert le marché, lundi, à Lyon.", False),
        ("Мэр открыл рынок в понедельник.", False),
    ],
)
def test_language(text, english):
    assert is_english(split_words(text)) == english
