"""Summarize the sample article, an invented news story, and show where each sentence comes from."""

from pathlib import Path

from transformers import pipeline

import condense_select

article = Path(__file__).with_name("article.txt").read_text(encoding="utf-8")
summarize = pipeline("condense-then-select", model=condense_select.checkpoint("base"))
[result] = summarize(article)

print(result["summary_text"], end="\n\n")
for sentence in result["sentences"]:
    print(f"sentence {sentence['index']}, {sentence['level']}: characters {sentence['spans']}")
