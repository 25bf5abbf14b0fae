import os
import shutil
import subprocess
import sys

from samples import ARTICLE, ROOT

OFFLINE_CALL = """
import socket, sys

def refuse(*arguments):
    raise SystemExit("tried to use the network")

socket.socket.connect = socket.getaddrinfo = refuse

import condense_select
from transformers import pipeline

assert condense_select.__file__.startswith(sys.argv[1]), condense_select.__file__
text = sys.stdin.read()
result = pipeline("condense-then-select")(text)
assert pipeline("condense-then-select", model=condense_select.checkpoint("rewrite"))(text)[0]["sentences"]
assert "<style>" in condense_select.Report(text, result)._repr_html_()
assert not {"datasets", "evaluate", "spacy", "sentence_transformers"} & set(sys.modules)
print(result[0]["summary_text"])
"""


def test_the_wheel_works_offline_outside_the_checkout(base, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "condense_select", source / "condense_select")
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    shutil.unpack_archive(next(source.glob("dist/*.whl")), site, "zip")

    environment = os.environ | {"PYTHONPATH": str(site), "HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "0"}
    command = [sys.executable, "-c", OFFLINE_CALL, site]
    done = subprocess.run(command, input=ARTICLE, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == base(ARTICLE)[0]["summary_text"]
