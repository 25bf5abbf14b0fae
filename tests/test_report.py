import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest
from samples import ARTICLE

from condense_select import Report
from condense_select.cli import main

HOSTILE = 'The mayor wrote <script>document.title="run"</script> and <img src=x onerror="alert(1)"> & left.'

# Loads the report in a frame, clicks a sentence, and writes down what a reader would see.
PROBE = """<iframe src="report.html" width=1200 height=800 onload="
  const page = this.contentDocument, style = node => this.contentWindow.getComputedStyle(node);
  const cut = page.querySelector('.source del'), sentence = cut.closest('.sentence');
  const box = sentence.querySelector('.candidates');
  const seen = {source: page.querySelector('.source').innerText, hidden: style(box).display};
  sentence.focus();
  Object.assign(seen, {
    shown: box.innerText, display: style(box).display, struck: style(cut).textDecorationLine,
    kept: [...page.querySelectorAll('.source mark')].map(node => node.textContent),
    beside: page.querySelector('.summary').getBoundingClientRect().right < sentence.getBoundingClientRect().left,
    active: page.querySelectorAll('script, img, link').length, title: page.title});
  document.querySelector('pre').textContent = JSON.stringify(seen)"></iframe><pre></pre>"""


def test_the_notebook_view_keeps_text_as_text(base):
    html = Report(HOSTILE, base(HOSTILE, return_candidates=True), title="<b>")._repr_html_()
    assert not re.search("<script|<img|<b>", html)
    assert HOSTILE in unescape(re.sub("<[^>]+>", "", html))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(base, tmp_path):
    text = f"{ARTICLE}\n{HOSTILE}"
    (tmp_path / "story.txt").write_text(text, encoding="utf-8")
    page = tmp_path / "report.html"
    assert main(["summarize", str(tmp_path / "story.txt"), "--max-words", "40", "--html", str(page)]) == 0
    (tmp_path / "probe.html").write_text(PROBE)

    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "probe.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(unescape(re.search("<pre>(.*)</pre>", dom, re.DOTALL)[1]))

    [result] = base(text, max_words=40)
    assert seen["source"].split() == text.split()
    assert seen["kept"] == [text[start:end] for sentence in result["sentences"] for start, end in sentence["spans"]]
    assert (seen["hidden"], seen["display"], seen["struck"]) == ("none", "block", "line-through")
    assert "original, score" in seen["shown"]
    assert "compression, score" in seen["shown"]
    assert (seen["beside"], seen["active"], seen["title"]) == (True, 0, "story.txt")
