"""The teacher's one trained part, which corrects a draft's predictions for the words that the summarizer has read."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...convolution import GatedConvolution
from ...extractor.features import Inputs
from ...extractor.salience import MAX_REPEATS, Salience
from ...layers import as_tensor, group_mean, group_sum, in_even_rows, mlp, numbered

_SIZE = 256
_DROPOUT = 0.1
_DRAFT_LOGITS = MAX_REPEATS + 3


class Correction(nn.Module):
    def __init__(self, summarizer_size: int, draft_size: int) -> None:
        super().__init__()
        self.from_summarizer = nn.Linear(summarizer_size, _SIZE)
        self.from_draft = nn.Linear(draft_size + _DRAFT_LOGITS, _SIZE)
        self.convolution = GatedConvolution(_SIZE, 1)
        self.from_sentence = mlp(_SIZE, _SIZE, _SIZE)
        self.word_head, self.term_head = mlp(_SIZE, _SIZE, 4), mlp(_SIZE, _SIZE, MAX_REPEATS)
        for head in (self.word_head, self.term_head):  # it starts by changing nothing
            for weight in head[-1].parameters():
                nn.init.zeros_(weight)

    def forward(self, draft: Salience, inputs: Inputs, read: Tensor, summarizer_states: Tensor) -> Salience:
        """`read` holds the positions of the words that `summarizer_states` describes."""
        groups = (inputs.terms, inputs.bigrams, inputs.sentences, numbered(inputs.sizes[0]))
        terms, bigrams, sentences, texts = (as_tensor(numbers, read)[read] for numbers in groups)
        logits = [draft.terms[terms], draft.bigrams[bigrams], draft.aligned[read], draft.sentences[sentences]]
        drafted = torch.column_stack([draft.word_states[read], torch.column_stack(logits).clamp(min=-9) / 2 + 1])
        kept = functional.dropout(summarizer_states.new_ones(summarizer_states.shape[1]), _DROPOUT, self.training)
        summarized = functional.layer_norm(summarizer_states, kept.shape, kept)

        states = in_even_rows(self.from_summarizer, summarized) + in_even_rows(self.from_draft, drafted)
        states = self.convolution(states, sentences)
        states = states + in_even_rows(self.from_sentence, group_mean(states, sentences)).index_select(0, sentences)
        states = functional.layer_norm(states, states.shape[1:])
        words = in_even_rows(self.word_head, states).float()
        aligned = draft.aligned.index_add(0, read, words[:, 0])

        # Of a term's mentions, those that are likeliest to reach the summary have most say.
        say = aligned[read].detach().sigmoid()[:, None] + 1e-4
        numbers, own_terms = terms.unique(return_inverse=True)
        term_changes = in_even_rows(self.term_head, _weighted_mean(states, say, own_terms)).float()
        return draft._replace(
            terms=draft.terms.index_add(0, numbers, term_changes),
            bigrams=_shift(draft.bigrams, _weighted_mean(words[:, 1:2], say, bigrams)),
            aligned=aligned,
            sentences=_shift(draft.sentences, group_mean(words[:, 2:3], sentences)),
            log_length=_shift(draft.log_length, group_mean(words[:, 3:], texts)),
        )


def _weighted_mean(values: Tensor, weights: Tensor, groups: Tensor) -> Tensor:
    return group_sum(values * weights, groups) / group_sum(weights, groups).clamp(min=1e-9)


def _shift(values: Tensor, changes: Tensor) -> Tensor:
    """Add a column of changes, which ends with the last value that the summarizer had a word of."""
    return values + functional.pad(changes[:, 0], (0, len(values) - len(changes)))
