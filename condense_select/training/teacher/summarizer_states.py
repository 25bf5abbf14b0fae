"""What the frozen encoder of a large summarizer, such as BART, makes of the words of a document's best sentences."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from ...layers import group_mean
from ...precision import INT8_ZERO, Int8Product, fast_precision, has_fast_int8, to_bytes
from ...text.document import Document


class SummarizerStates:
    def __init__(self, name: str) -> None:
        self.name = name
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        # In bfloat16 on a CPU, the fused attention takes twice as long.
        self.encoder = AutoModel.from_pretrained(name, attn_implementation="eager").get_encoder().eval()
        self.size, self.most_pieces = self.encoder.config.hidden_size, self.encoder.config.max_position_embeddings
        for module in list(self.encoder.modules()):
            for attribute, child in module.named_children():
                if isinstance(child, nn.Linear) and has_fast_int8():
                    setattr(module, attribute, Int8Linear(child))
        self._usual_cases: dict[str, str] = {}

    @torch.inference_mode()
    def __call__(self, document: Document, sentences: Sequence[int]) -> np.ndarray:
        """Read the sentences as one text, and return `(their words, hidden)`."""
        words = []
        for sentence in sentences:
            for at in document.positions(sentence):
                word = document.text[document.starts[at] : document.ends[at]]
                if not document.is_cased:
                    word = word if document.is_glued(at) else self._usual_case(word)
                    word = word[0].upper() + word[1:] if at == document.bounds[sentence] else word
                words.append(word if document.is_glued(at) else " " + word)
        ends = np.cumsum([len(word) for word in words])
        encoded = self.tokenizer(
            "".join(words), return_offsets_mapping=True, truncation=True, max_length=self.most_pieces
        )
        with fast_precision(self.encoder.get_input_embeddings().weight):
            states = self.encoder(torch.tensor([encoded["input_ids"]])).last_hidden_state[0].float()
        # A piece belongs to the word that it ends in. Special tokens have no text, and belong to none.
        last_characters = np.array(encoded["offset_mapping"])[:, 1]
        real = last_characters > 0
        means = group_mean(states[real], torch.as_tensor(ends.searchsorted(last_characters[real])))
        return nn.functional.pad(means, (0, 0, 0, len(words) - len(means))).half().numpy()

    def _usual_case(self, word: str) -> str:
        """The summarizer learned from cased text. Its vocabulary gives commoner spellings fewer and earlier pieces."""

        def rarity(spelling: str) -> tuple[int, int]:
            pieces = self.tokenizer.encode(" " + spelling, add_special_tokens=False)
            return len(pieces), pieces[0] if len(pieces) == 1 else 0

        if word not in self._usual_cases:
            self._usual_cases[word] = min((word.capitalize(), word, word.upper()), key=rarity)
        return self._usual_cases[word]


class Int8Linear(nn.Module):
    """Multiplies in 8 bits, with a scale for each row of the inputs. That halves the time."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.product, self.bias = Int8Product(linear.weight.detach()), linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2).float()
        scales = rows.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        products = self.product(to_bytes(rows / scales + (INT8_ZERO + 0.5)))
        return torch.addcmul(self.bias, products, scales).unflatten(0, inputs.shape[:-1])
