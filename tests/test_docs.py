"""Runs the examples of the README and the docs, in a scratch folder that has a copy of `examples/`."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import HUB_PAGE, ROOT, blocks

from condense_select import CondenseSelectConfig

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("model_cards/*.md"))]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language) and page != HUB_PAGE]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run(page, capsys):
    exec("\n".join(blocks(page, "python")), {"__name__": "example"})
    printed = capsys.readouterr().out
    for shown in blocks(page, "output"):
        assert shown.split() == printed.split()


@pytest.mark.parametrize("page", pages_with("sh"))
def test_shell_examples_run(page):
    subprocess.run(["bash", "-euo", "pipefail", "-c", "\n".join(blocks(page, "sh"))], check=True, timeout=200)


@pytest.mark.parametrize("page", pages_with("text"))
def test_commands_too_long_to_run_use_flags_that_exist(page, monkeypatch, capsys):
    commands = "\n".join(blocks(page, "text")).replace("\\\n", " ")
    for script, flags in re.findall(r"(examples/\S+\.py)(.*)", commands):
        known = Path(script).read_text(encoding="utf-8")
        if re.search("HfArgumentParser|ScheduledParser", known):  # most of its flags come from dataclasses
            monkeypatch.setattr(sys, "argv", [script, "--help"])
            with pytest.raises(SystemExit):
                runpy.run_path(script, run_name="__main__")
            known = capsys.readouterr().out
        assert set(re.findall(r"--[\w-]+", flags)) <= set(re.findall(r"--[\w-]+", known))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"]\(([^):#]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_config_field_is_explained():
    config, page = CondenseSelectConfig(), (ROOT / "docs" / "configuration.md").read_text(encoding="utf-8")
    fields = [*config.stage_fields("abstractor"), *config.stage_fields("extractor")]
    assert [name for name in fields if f"`{name}`" not in page] == []


def test_the_demo(capsys):
    runpy.run_path("examples/demo.py", run_name="__main__")
    assert "Marrow Bay" in capsys.readouterr().out
