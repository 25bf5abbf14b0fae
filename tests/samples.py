"""Invented texts that several test files share."""

import random
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
ARTICLE = (ROOT / "examples" / "article.txt").read_text(encoding="utf-8")
HUB_PAGE = ROOT / "docs" / "hub.md"  # its example runs in test_hub.py

TINY = {
    "abstractor_embedding_size": 16,
    "abstractor_hidden_size": 24,
    "abstractor_beam_size": 3,
    "abstractor_max_words": 14,
    "extractor_embedding_size": 16,
    "extractor_hidden_size": 16,
    "extractor_filters": 12,
}

PAIRS = [
    {
        "article": "The morning was cold and grey over the harbour. The ferry company, a family firm, ordered two "
        "electric boats on Monday. Gulls circled above the empty market stalls. The boats will carry commuters "
        "across the bay from next spring.",
        "summary": "The ferry company ordered two electric boats.\nThe boats will carry commuters across the bay.",
    },
    {
        "article": "The city library, a Victorian building, reopened its reading room on Friday. A queue formed "
        "beside the fountain in the square. Visitors can borrow rare maps from the collection for a week. Coffee is "
        "sold in the basement until noon.",
        "summary": "The city library reopened its reading room.\nVisitors can borrow rare maps from the collection.",
    },
    {
        "article": "Tractors stood idle in the yard for weeks. Dogs barked at the passing delivery vans. Farmers in "
        "the valley lost their barley harvest after heavy rain. The insurer will pay for new seed before the autumn.",
        "summary": "Farmers in the valley lost their barley harvest.\nThe insurer will pay for new seed.",
    },
    {
        "article": "The school choir, a group of volunteers, won the national prize on Sunday. The coach home was "
        "late leaving the car park. Parents waited with flasks of soup at the gate. The singers will tour the "
        "islands with an orchestra in June.",
        "summary": "The school choir won the national prize.\nThe singers will tour the islands with an orchestra.",
    },
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def long_report(sentences, seed=0):
    """Distinct sentences on many subjects, in paragraphs."""
    pick = random.Random(seed).choice
    people = ["Engineers", "Auditors", "Nurses", "Farmers", "Teachers", "Pilots", "Rangers", "Bakers", "Miners"]
    verbs = ["inspected", "repaired", "replaced", "measured", "ordered", "cleaned", "sold", "painted", "mapped"]
    things = ["bridge", "turbine", "clinic", "orchard", "harbour", "archive", "tunnel", "reservoir", "stadium"]
    kinds = ["flooded", "rented", "ancient", "northern", "crowded", "wooden", "public", "remote", "damaged"]
    causes = ["storm", "audit", "strike", "election", "drought", "merger", "festival", "complaint", "fire"]

    def name():
        return "".join(pick("bdgklmnprst") + pick("aeiou") for _ in range(3)).title()

    return "".join(
        f"{pick(people)} from {name()} {pick(verbs)} the {pick(kinds)} {pick(things)} in {name()} after the "
        f"{pick(causes)}." + ("\n\n" if number % 5 == 4 else " ")
        for number in range(sentences)
    )
