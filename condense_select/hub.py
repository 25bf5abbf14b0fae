"""What a model needs on the Hugging Face Hub besides its weights: a card, whose metadata names the task."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitInfo, CommitOperationAdd, HfApi, ModelCard, ModelCardData
from huggingface_hub.errors import EntryNotFoundError
from transformers import PreTrainedModel

from .configuration import TASK


def plain_card(model: PreTrainedModel) -> str:
    """Return the card of a model of which nothing is known but its config."""
    config, kind = model.config, type(model).__name__
    parts = {"abstractor": [config.abstractor], "extractor": [config.extractor_encoder, config.extractor_selector]}
    stage = model.base_model_prefix
    described = "; ".join(f"{name}: {', '.join(own)}" for name, own in parts.items() if stage in ("", name))
    metadata = ModelCardData(language="en", library_name="transformers", tags=["condense-select", "summarization"])
    metadata.pipeline_tag = None if stage else TASK  # one stage alone cannot summarize
    return f"""---
{metadata.to_yaml()}
---

# A {kind} for condense-select

Its parts are {described}. It has checkpoint format {config.format_version}, and loads with the `condense_select`
package's `{kind}.from_pretrained`.
"""


def push(
    model: PreTrainedModel,
    card: str | None,
    repo_id: str,
    private: bool | None = True,
    token: bool | str | None = None,
    tags: list[str] | None = None,
    max_shard_size: int | str = "50GB",
    commit_message: str | None = None,
    **commit: Any,
) -> CommitInfo:
    """Upload the model in one commit. Without a card of its own, it leaves the repository's text as it is."""
    api = HfApi(token=token)
    repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
    plain = ModelCard(plain_card(model))
    try:
        page = ModelCard(card or Path(api.hf_hub_download(repo_id, "README.md")).read_text(encoding="utf-8"))
    except EntryNotFoundError:
        page = plain
    page.data["library_name"], page.data["pipeline_tag"] = plain.data["library_name"], plain.data["pipeline_tag"]
    page.data["tags"] = list(dict.fromkeys([*(page.data["tags"] or []), *plain.data["tags"], *(tags or [])]))

    revision = commit.get("revision")
    if revision and not revision.startswith("refs/pr") and not commit.get("create_pr"):
        api.create_branch(repo_id, branch=revision, exist_ok=True)
    with TemporaryDirectory() as folder:
        model.save_pretrained(folder, max_shard_size=max_shard_size)
        page.save(Path(folder) / "README.md")
        files = [CommitOperationAdd(file.name, file) for file in sorted(Path(folder).iterdir())]
        return api.create_commit(repo_id, files, commit_message=commit_message or "Upload model", **commit)
