"""The composite model: condense, then select."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
import torch

from .abstractors import ABSTRACTORS, Abstractor
from .configuration import CondenseSelectConfig, find_part
from .extractor.budget import Budget, Choices
from .extractor.coverage import Coverage, word_worth
from .extractor.extractor import CandidateExtractor
from .extractor.reading import Reading
from .extractor.selector import Selection
from .options import SummaryOptions
from .pretrained import CondenseSelectPreTrainedModel
from .summary import Summary, SummarySentence
from .text.candidate import Candidate, first_versions
from .text.document import Document
from .text.readability import Readability
from .workers import in_parallel

# A search takes time in proportion to the candidates times the summary, so a longer summary is searched in parts.
_WORDS_PER_SEARCH = 600


class Job(NamedTuple):
    """What is known of a document before it is condensed."""

    document: Document
    readability: Readability
    reading: Reading | None
    budget: Budget


class Pool(NamedTuple):
    candidates: list[Candidate]
    sizes: list[int]  # in the budget's unit


class CondenseSelectModel(CondenseSelectPreTrainedModel):
    def __init__(self, config: CondenseSelectConfig) -> None:
        super().__init__(config)
        self.abstractor = find_part("abstractor", config.abstractor, ABSTRACTORS)(config)
        self.extractor = CandidateExtractor(config)
        self.post_init()

    @classmethod
    def from_stages(cls, abstractor: Abstractor, extractor: CandidateExtractor) -> "CondenseSelectModel":
        """Join two stages. The model takes them over, and gives them one config."""
        first, second = abstractor.tokenizer, extractor.tokenizer
        if first is None or second is None or first.get_vocab() != second.get_vocab():
            raise ValueError("The two stages need the same tokenizer. Start both from the same encoder.")
        fields = abstractor.config.stage_fields("abstractor") | extractor.config.stage_fields("extractor")
        fields["abstractor"] = next(name for name, kind in ABSTRACTORS.items() if isinstance(abstractor, kind))
        with torch.device("meta"):
            model = cls(CondenseSelectConfig(vocab_size=extractor.config.vocab_size, **fields))
        model.abstractor, model.extractor = abstractor, extractor
        abstractor.config = extractor.config = model.config
        return model.set_tokenizer(second).eval()

    @property
    def selects_first(self) -> bool:
        return self.config.extractor_mode == "select-then-compress"

    def summarize(self, texts: str | Sequence[str], **options: Any) -> list[Summary]:
        """Summarize one text or several, as one batch. The options are the fields of `SummaryOptions`."""
        return self([texts] if isinstance(texts, str | bytes) else texts, SummaryOptions.from_keywords(**options))

    def forward(self, texts: Sequence[str | Document], options: SummaryOptions | None = None) -> list[Summary]:
        summarize = partial(self._summarize_together, options=options or SummaryOptions())
        if self.device.type != "cpu":
            return summarize(texts)
        size = math.ceil(len(texts) / torch.get_num_threads()) if self.abstractor.gains_from_batches else 1
        groups = [texts[first : first + size] for first in range(0, len(texts), max(size, 1))]
        return list(chain.from_iterable(in_parallel(summarize, groups)))

    @torch.inference_mode()
    def _summarize_together(self, texts: Sequence[str | Document], options: SummaryOptions) -> list[Summary]:
        documents = [
            text if isinstance(text, Document) else Document.from_text(text, options.split, options.title or "")
            for text in texts
        ]
        jobs = [self.read(document, options.budget(document)) for document in documents if document.words]
        condenses_first = options.condense and not self.selects_first
        shortlisted = self.condense(jobs, [self.extractor.shortlist(*job[1:]) for job in jobs], condenses_first)
        pools = [self._widen(*pair, options, condenses_first) for pair in zip(jobs, shortlisted, strict=True)]
        selections = [self.select(job, *pool) for job, pool in zip(jobs, pools, strict=True)]
        picked = [[pool.candidates[i] for i in own.chosen] for pool, own in zip(pools, selections, strict=True)]
        if options.condense and self.selects_first:
            picked = self._compress(jobs, picked, options)
        summaries = map(partial(self._summary, options=options), jobs, pools, selections, picked)
        return [
            next(summaries) if document.words else Summary([], [] if options.return_candidates else None)
            for document in documents
        ]

    def read(self, document: Document, budget: Budget) -> Job:
        return Job(document, Readability(document), self.extractor.read(document), budget)

    def condense(
        self, jobs: Sequence[Job], sentences: Sequence[Sequence[int]], shorten: bool = True
    ) -> list[list[Candidate]]:
        """Return the candidates of the given sentences of each document."""
        if not shorten:
            return [
                [Candidate.original(job.document, i) for i in own] for job, own in zip(jobs, sentences, strict=True)
            ]
        worths = [word_worth(job.reading, self.config) for job in jobs if job.reading]
        return self.abstractor.condense([job.document for job in jobs], sentences, worths or None)

    def select(self, job: Job, candidates: Sequence[Candidate], sizes: Sequence[int]) -> Selection:
        """Search each part of the candidates in turn. What a part leaves of its budget goes to the later ones."""
        length = max(job.budget.demand, job.reading.summary_length if job.reading else 0)
        length = min(length, job.budget.most or length, sum(sizes))
        if self.extractor.selector and not self.extractor.selector.searches_in_parts:
            length = 0
        firsts = [i for i, c in enumerate(candidates) if i == 0 or c.sentence != candidates[i - 1].sentence]
        parts = np.array_split(firsts, min(max(math.ceil(length / _WORDS_PER_SEARCH), 1), len(firsts)))
        ends = [*(int(part[0]) for part in parts[1:]), len(candidates)]

        budget, sentences_left = job.budget, len(firsts)
        chosen: list[int] = []
        scores = []
        for part, last in zip(parts, ends, strict=True):
            first = int(part[0])
            own = budget.share(len(part), sentences_left)
            rules = self.config.extractor_reading_rules
            choices = Choices(candidates[first:last], sizes[first:last], own, job.readability, rules)
            selection = self.extractor.select(choices, job.reading, len(part) / len(firsts))
            chosen += [first + number for number in selection.chosen]
            scores.append(selection.scores)
            budget = budget.after([choices.sizes[number] for number in selection.chosen])
            sentences_left -= len(part)
        return Selection(tuple(sorted(chosen)), np.concatenate(scores))

    def _widen(self, job: Job, candidates: list[Candidate], options: SummaryOptions, shorten: bool) -> Pool:
        """If the shortlist cannot meet the budget, every sentence gets its chance."""
        sizes, others = self._sizes(candidates, options), _left_out(job.document, candidates)
        if others and not Choices(candidates, sizes, job.budget, job.readability).exact:
            [rest] = self.condense([job], [others], shorten)
            candidates = sorted(candidates + rest, key=lambda candidate: candidate.sentence)
            sizes = self._sizes(candidates, options)
        return Pool(candidates, sizes)

    def _compress(
        self, jobs: Sequence[Job], picked: Sequence[list[Candidate]], options: SummaryOptions
    ) -> list[list[Candidate]]:
        """Put each selected sentence's first version in its place, as far as the budget allows."""
        condensed = self.condense(jobs, [[original.sentence for original in own] for own in picked])
        results = []
        for job, originals, candidates in zip(jobs, picked, condensed, strict=True):
            versions, summary = first_versions(candidates), list(originals)
            sizes = self._sizes(originals, options)
            total = sum(sizes)
            for place, size in enumerate(self._sizes(versions, options)):
                changed = total + size - sizes[place]
                fits = min(job.budget.least, total) <= changed <= (job.budget.most or changed)
                if fits and versions[place].level != "original":
                    summary[place], total = versions[place], changed
            results.append(summary)
        return results

    def _summary(
        self, job: Job, pool: Pool, selection: Selection, picked: list[Candidate], options: SummaryOptions
    ) -> Summary:
        document, (chosen, scores) = job.document, selection
        sentences = [SummarySentence.of(c, document, scores[i]) for c, i in zip(picked, chosen, strict=True)]
        if not options.return_candidates:
            return Summary(sentences)
        scored = list(zip(pool.candidates, scores, strict=True))
        scored += [(c, scores[i]) for c, i in zip(picked, chosen, strict=True) if c is not pool.candidates[i]]
        if job.reading and (others := _left_out(document, pool.candidates)):
            originals = [Candidate.original(document, sentence) for sentence in others]
            scored += zip(originals, Coverage(job.reading, originals, self.config).scores_alone(), strict=True)
        by_sentence = groupby(sorted(scored, key=lambda pair: pair[0].sentence), lambda pair: pair[0].sentence)
        return Summary(sentences, [[SummarySentence.of(c, document, s) for c, s in own] for _, own in by_sentence])

    def _sizes(self, candidates: Sequence[Candidate], options: SummaryOptions) -> list[int]:
        if not options.counts_tokens or not candidates:
            return [len(candidate.text.split()) for candidate in candidates]
        assert self.tokenizer is not None
        texts = [candidate.text.encode(errors="replace").decode() for candidate in candidates]
        return [len(ids) for ids in self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]]


def _left_out(document: Document, candidates: Sequence[Candidate]) -> list[int]:
    considered = {candidate.sentence for candidate in candidates}
    return [sentence for sentence in range(document.num_sentences) if sentence not in considered]
