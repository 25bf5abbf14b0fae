"""A summary beside its source, as one self-contained page with no scripts."""

import os
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any
from uuid import uuid4

Sentence = dict[str, Any]


class Report:
    """Shows a pipeline's result for `text`. A notebook displays it as it is.

    If the result was made with `return_candidates=True`, clicking a source sentence shows its candidates and scores.
    """

    def __init__(self, text: str, result: dict[str, Any] | list[dict[str, Any]], title: str = "Summary") -> None:
        if isinstance(result, list):
            [result] = result
        self.text, self.result, self.title = text, result, title

    def save(self, path: str | os.PathLike[str]) -> None:
        page = (
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
            f'<title>{escape(self.title)}</title><body style="margin: 0">{self._repr_html_()}</body></html>\n'
        )
        Path(path).write_text(page, encoding="utf-8", errors="replace", newline="")

    def _repr_html_(self) -> str:
        prefix = f"s{uuid4().hex[:8]}"  # a notebook may show several reports on one page
        sentences = self.result["sentences"]
        items = "".join(
            f'<li><a href="#{prefix}-{sentence["index"]}">{escape(sentence["text"])}</a>'
            f"<small>sentence {sentence['index'] + 1}, {_describe(sentence)}</small></li>"
            for sentence in sentences
        )
        hint = " Click a sentence for its candidates." if "candidates" in self.result else ""
        # The two class names keep notebooks from typesetting text between dollar signs as mathematics.
        return (
            f"<style>{files(__package__).joinpath('report.css').read_text()}</style>"
            '<div class="condense-select tex2jax_ignore mathjax_ignore">'
            f"<section class=summary><h1>{escape(self.title)}</h1>"
            f"<p class=note>{len(self.result['summary_text'].split()):,} of {len(self.text.split()):,} words</p>"
            f"<ol>{items}</ol></section>"
            f"<section><h1>Source</h1><p class=note><mark>Kept</mark>, <del>deleted</del>.{hint}</p>"
            f"<div class=source>{self._source(prefix)}</div></section></div>"
        )

    def _source(self, prefix: str) -> str:
        chosen: list[Sentence] = self.result["sentences"]
        # 0 is untouched, 1 deleted and 2 kept. Sentences that fuse two sources can overlap, and kept wins.
        states = bytearray(len(self.text))
        for sentence in chosen:
            states[sentence["start"] : sentence["end"]] = b"\1" * (sentence["end"] - sentence["start"])
        for start, end in (span for sentence in chosen for span in sentence["spans"]):
            states[start:end] = b"\2" * (end - start)

        groups: list[list[Sentence]] = self.result.get("candidates") or [[sentence] for sentence in chosen]
        picked = {(sentence["index"], sentence["text"]) for sentence in chosen}
        parts, reached = [], 0
        for group in groups:
            start, end = max(group[0]["start"], reached), group[0]["end"]
            options = "".join(
                f"<span class={'chosen' if (own['index'], own['text']) in picked else 'option'}>"
                f"<small>{_describe(own)}</small>{escape(own['text'])}</span>"
                for own in group
            )
            parts += [
                escape(self.text[reached:start]),
                f'<span class=sentence id="{prefix}-{group[0]["index"]}" tabindex=0>',
                self._marked(states, start, end),
                f"<span class=candidates>{options}</span></span>",
            ]
            reached = end
        return "".join(parts) + escape(self.text[reached:])

    def _marked(self, states: bytearray, start: int, end: int) -> str:
        parts = []
        while start < end:
            state = states[start : start + 1]
            stop = end - len(states[start:end].lstrip(state))
            text, tag = escape(self.text[start:stop]), ("", "del", "mark")[state[0]]
            parts.append(f"<{tag}>{text}</{tag}>" if tag and text.strip() else text)
            start = stop
        return "".join(parts)


def _describe(sentence: Sentence) -> str:
    level = "original" if sentence["level"] == "original" else f"{escape(sentence['level'])} compression"
    return f"{level}, score {sentence['score']:.3f}"
