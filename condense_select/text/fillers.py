"""Set phrases that a sentence can always lose. Their wording alone gives them away, so they need no span scorer."""

import re
from collections.abc import Sequence

# Each pattern is matched on normalized words, with a space after each.
_OPENER = (
    r"^(?:in (?:addition|conclusion|summary|brief|fact|particular)|as a result"
    r"|of (?:note|course)|therefore|thus|hence|consequently|accordingly|similarly|likewise|besides|still|finally|lastly"
    r"|specifically|importantly|interestingly|notably|remarkably) , (?!and |but |if |however |though )"
)
# The writer vouches for the news, which credits nobody else.
_REVELATION = (
    r", (?:it (?:has emerged|emerged|has been revealed|was revealed|can be revealed)"
    r"|(?:(?!wh|that |and |but |as |so |only )\w+ ){1,4}can (?:exclusively |now )?reveal) "
    r"(?:today |yesterday |last night )?(?=\. $)"
)
# Not where a second "that" may hang on the first: "said that A and that B".
_OPTIONAL_THAT = (
    r"\b(?:said|says|believes|believed|insists|insisted|admits|admitted|claimed|suggest|suggests|hypothesi[sz]ed) "
    r"(?P<that>that )(?=(?:he|she|they|we|there|his|her|their|the|a|an) (?!.*\bthat ))"
)
_FILLER = re.compile("|".join((_OPENER, _REVELATION, _OPTIONAL_THAT)))


def fillers(words: Sequence[str]) -> list[tuple[int, int]]:
    """Return the places of a sentence's fillers, from the first word up to the last."""
    text = " ".join(words) + " "
    ranges = (match.span("that" if match["that"] else 0) for match in _FILLER.finditer(text))
    return [(text.count(" ", 0, start), text.count(" ", 0, end)) for start, end in ranges]
