"""Splits text into sentences, as character ranges of the caller's string."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from .layout import Range, blocks, lines
from .quotations import pair_marks

SPLIT_MODES = ("sentences", "lines")

_DATELINE = re.compile(
    r"\s*(?:[\w.,'-]+\s+){0,5}?\(\s*(?:CNN[\w.]*|AP|AFP|UPI|Reuters|Bloomberg)\s*\)\s*(?:-+|[–—])\s*"
    r"|\s*(?:[\w.,'-]+\s+){0,4}?\(CNN\)(?=\w|[\"'“‘])|\s*\(CNN\)\s*"
    r"|\s*(?-i:(?:[A-Z][\w.'-]*,? ){1,4}\(CNN\) (?=[A-Z]))"
    r"|\s*(?-i:\([A-Z][\w.]+(?: [A-Z]\w+){0,3}\)(?:\s*(?:--|[–—])\s+|(?=[A-Z])))"  # any publisher
    r"|\s*(?-i:[A-Z]{3}[A-Z .]{0,20}, [A-Z][A-Za-z. ]{1,20}?) (?:--|[–—]) ",
    re.IGNORECASE,
)
# sentencex never splits inside a quotation, which would make one sentence of a whole speech.
_QUOTATION_MARK = re.compile(r"[\"“”‘«»„]|['’](?:(?<!\w.)|(?!\w))")
# Nor does it split after the last marker of a list like "A) ... B) ...", or after a bracket that was left open.
_LIST_MARKER = re.compile(r"([.:;!?] \(?)(?:\w|[ivx]{2,4})(?=\))")
_STRAY_BRACKET = re.compile(r"\((?![^()]{0,300}[()])")
# It also takes quadratic time on text without spaces, so the full stops of such scripts are found here.
_BLANKED = re.compile(r"[^\S ]|[。！？]")
_WIDE_STOP = re.compile(r"[。！？][。！？」』”]*")
_CITATION_AFTER_STOP = re.compile(r"\.(?<=[a-z)\]]\.)\d[\d,–-]*(?= +[A-Z])")
# What still belongs to a sentence after its final mark: closing marks, citations and emoji.
_TAIL = re.compile(r"[\"”’'»“)\]*_]*(?:\d[\d,–-]*(?=\s))?(?:\s*[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f\u200d]+)*")
_GLUED_SENTENCE = re.compile(r"(?<=[a-z]{2}[.!?])[A-Z][a-z]*(?:[\s,]|\. )")
# A caption or a heading that ends in a closing mark, in text that has lost its line breaks.
_UNMARKED_END = re.compile(
    r"[\"”’')](?<=[a-z0-9].)(?=\s+(?:(?:The|An?|He|She|It|They|Her|His|Their|This|These|There|But|In|To|When|While"
    r"|After|According|Despite)\s+[a-z]|(?:However|Meanwhile|Now),?\s|M(?:r|rs|s)\s+[A-Z]"
    r"|[\"“‘'][A-Z]\S*\s+\S+\s+[a-z]))"
)
_SENTENCE_IN_BRACKETS = re.compile(r"\((?:(?<=^.)|(?<=[.!?\"”’] .))[A-Z][^()]{12,300}[.!?]\)(?=\s+[\"“‘']?[A-Z])")
# A time of day that its sentence goes on from: "10 a.m. Tuesday", "5 p.m. ET", "the 6:30 p.m. Leeds train".
_TIME_OF_DAY = re.compile(r"(?P<article>\b(?:[Tt]he|[Aa]n?) )?[\d:.]+ ?[ap]\.m\.$")
_DAYS = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(?:March|April|May|June|July|[A-Z][a-z]+(?:ary|ber|ust)) \d+"
_DAY_OR_ZONE = re.compile(rf"\s+(?:\(?[A-Z]{{1,3}}T|UTC|{_DAYS}|Eastern|Central|Pacific|(?!The|This|That)\w+ time)\b")
_CHUNK = re.compile(r"\S{1,200}")
_CLAUSE_OPENERS = frozenset(["so", "but", "and", "okay", "ok", "well", "now", "then", "anyway", "because"])
_LONGEST_SENTENCE = 150  # words; anything longer is text without punctuation
_LONGEST_QUOTATION = 300  # characters, in a caption
_PIECE_WORDS = (15, 35)


def sentence_ranges(text: str, split: str = "sentences") -> list[Range]:
    """Return the sentences' `(start, end)` offsets, in order and without surrounding white space."""
    if split not in SPLIT_MODES:
        raise ValueError(f"split must be one of {SPLIT_MODES}, not {split!r}")
    if split == "lines":
        ranges = lines(text)
    else:
        cased = not text.islower()
        ranges = [sentence for block in blocks(text) for sentence in _sentences(text, block, cased)] or lines(text)
    if ranges and (dateline := _DATELINE.match(text, *ranges[0])) and dateline.end() < ranges[0][1]:
        ranges[0] = (dateline.end(), ranges[0][1])
    return [piece for sentence in ranges for piece in _pieces(text, *sentence)]


def _sentences(text: str, block: Range, cased: bool) -> Iterator[Range]:
    offset = block[0]
    source = text[offset : block[1]]
    # Every replacement keeps the length, so that offsets carry over.
    plain = source.encode(errors="replace").decode()
    plain = _QUOTATION_MARK.sub(" ", _BLANKED.sub(" ", plain))
    plain = _STRAY_BRACKET.sub(" ", _LIST_MARKER.sub(lambda match: match[1].ljust(len(match[0])), plain))
    plain = _CITATION_AFTER_STOP.sub(lambda match: ".".ljust(len(match.group())), plain)
    cuts = [0]
    for found in sentencex.get_sentence_boundaries("en", plain)[:-1]:
        stop = found["start_index"] + len(found["text"].rstrip())
        tail = _TAIL.match(source, stop)
        cut = tail.end() if tail else stop
        if cut > cuts[-1] and _starts_sentence(source, plain, stop, cut, cased):
            cuts.append(cut)
    cuts += [match.end() for match in _UNMARKED_END.finditer(source) if not _is_possessive(source, match.end())]
    cuts += [match.end() for pattern in (_SENTENCE_IN_BRACKETS, _WIDE_STOP) for match in pattern.finditer(source)]
    for start, end in pairwise([*sorted(set(cuts)), len(source)]):
        yield offset + start, offset + end


def _is_possessive(source: str, end: int) -> bool:
    """Whether the mark before `end` is that of "the Smiths' ", with no quotation to close."""
    before = source[max(end - _LONGEST_QUOTATION, 0) : end]
    return before.endswith(("s'", "s’")) and all(last < len(before) - 1 for _, last in pair_marks(before).pairs)


def _starts_sentence(source: str, plain: str, stop: int, cut: int, cased: bool) -> bool:
    following = plain[cut : cut + 40].lstrip()[:1]
    if following in (",", ";", ":"):
        return False
    if not source[cut : cut + 1].isspace():
        # A missing space, unless the full stop is part of an address or a file name.
        chunk = source[max(cut - 80, 0) : cut].rsplit(None, 1)[-1]
        return bool(_GLUED_SENTENCE.match(source, cut)) and not any(mark in chunk[:-1] for mark in "/@._")
    time = _TIME_OF_DAY.search(source, max(cut - 20, 0), cut) if source.endswith(".m.", 0, cut) else None
    if time and (time["article"] or _DAY_OR_ZONE.match(source, cut)):
        return False
    # '"Go!" he said' and 'well... maybe' go on.
    soft_stop = cut > stop or source.endswith(("..", "…"), 0, stop)
    return not (cased and following.islower() and soft_stop)


def _pieces(text: str, start: int, end: int) -> Iterator[Range]:
    """Trim a sentence, and cut it where a clause is likely to start if it is far too long to be one."""
    sentence = text[start:end]
    if len(sentence) < 4000 and len(sentence.split()) <= _LONGEST_SENTENCE:
        if trimmed := sentence.strip():
            start += len(sentence) - len(sentence.lstrip())
            yield start, start + len(trimmed)
        return
    chunks = list(_CHUNK.finditer(text, start, end))
    shortest, longest = _PIECE_WORDS
    first = 0
    while first < len(chunks):
        last = len(chunks)
        if last - first > longest + shortest:
            last = max(
                range(first + shortest, first + longest + 1),
                key=lambda at: (chunks[at - 1].group()[-1] in ";:,", chunks[at].group().lower() in _CLAUSE_OPENERS),
            )
        yield chunks[first].start(), chunks[last - 1].end()
        first = last
