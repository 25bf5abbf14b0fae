"""Saving and strict loading, for both stages and the composite model."""

import copy
from pathlib import Path
from typing import Any, Self

from safetensors import SafetensorError
from torch import nn
from transformers import AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from .configuration import CondenseSelectConfig
from .embeddings import StaticEmbeddings, WordPieces
from .hub import push

_PUSH_OPTIONS = ("commit_message", "create_pr", "private", "token")
_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


class CondenseSelectPreTrainedModel(PreTrainedModel):
    """A model that carries its tokenizer, so that it takes text and a saved folder is complete."""

    config: CondenseSelectConfig
    config_class = CondenseSelectConfig
    tokenizer: PreTrainedTokenizerBase | None = None
    card: str | None = None  # of the folder that it was loaded from, for `push_to_hub`

    def _init_weights(self, module: nn.Module) -> None:
        """Keep PyTorch's own initialisation, which suits LSTMs and convolutions better than BERT's."""

    def set_tokenizer(self, tokenizer: PreTrainedTokenizerBase) -> Self:
        if len(tokenizer) > self.config.vocab_size:
            raise ValueError(f"The tokenizer has {len(tokenizer)} tokens, but vocab_size is {self.config.vocab_size}")
        for module in self.modules():
            if isinstance(module, CondenseSelectPreTrainedModel):
                module.tokenizer = tokenizer
            elif isinstance(module, WordPieces):
                module.use(tokenizer)
        return self

    @classmethod
    def from_pretrained(cls, name_or_path: Any, *args: Any, output_loading_info: bool = False, **kwargs: Any) -> Any:  # type: ignore[override]
        hub_options = {name: kwargs[name] for name in _HUB_OPTIONS if kwargs.get(name) is not None}
        kwargs["use_safetensors"] = True
        try:
            loaded: Any = super().from_pretrained(name_or_path, *args, output_loading_info=True, **kwargs)
        except SafetensorError as error:
            raise ValueError(f"The weights in {name_or_path} are damaged: {error}") from error
        model, info = loaded
        if missing := sorted(info["missing_keys"]):
            raise ValueError(f"{name_or_path} lacks {len(missing)} weights of {cls.__name__}, such as {missing[:3]}")
        try:
            tokenizer = AutoTokenizer.from_pretrained(name_or_path, config=model.config, **hub_options)
        except Exception as error:  # the tokenizers library raises no narrower type
            raise ValueError(f"The tokenizer in {name_or_path} is missing or damaged: {error}") from error
        # With tokenizer.json gone, transformers builds a tokenizer that reads every word as unknown.
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError(f"The tokenizer in {name_or_path} is missing or damaged: it has no vocabulary")
        model.set_tokenizer(tokenizer)
        card = Path(name_or_path, hub_options.get("subfolder", ""), "README.md")
        if card.is_file() and model.config.architectures == [cls.__name__]:
            model.card = card.read_text(encoding="utf-8", errors="replace")
        return (model, info) if output_loading_info else model

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Takes transformers' options. A new repository is private unless `private=False`."""
        options["tags"] = [*(self.model_tags or []), *(options.get("tags") or [])]
        return push(self, self.card, repo_id, **options)

    def save_pretrained(self, save_directory: Any, *args: Any, push_to_hub: bool = False, **kwargs: Any) -> None:
        if push_to_hub:  # transformers would leave out the tokenizer
            repo_id = kwargs.pop("repo_id", Path(save_directory).resolve().name)
            options = {name: kwargs.pop(name) for name in _PUSH_OPTIONS if name in kwargs}
            self.save_pretrained(save_directory, *args, **kwargs)
            self.push_to_hub(repo_id, **options)
            return
        if self.tokenizer is None:
            raise ValueError("The model has no tokenizer to save with it. Call set_tokenizer first.")
        if any(isinstance(module, StaticEmbeddings) and module.projection for module in self.modules()):
            # A model in training is saved as the plain checkpoint that it would be if training stopped now.
            finished = copy.deepcopy(self)
            for module in list(finished.modules()):
                if isinstance(module, StaticEmbeddings):
                    module.fold()
            return finished.save_pretrained(save_directory, *args, **kwargs)
        self.tokenizer.save_pretrained(save_directory)
        super().save_pretrained(save_directory, *args, **kwargs)
