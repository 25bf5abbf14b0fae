"""Training: corpora, labels, rewards and objectives, and the one loop that runs them."""

from .arguments import CorpusArguments, TrainingArguments
from .corpora import load_corpus, prepare_pairs
from .finetuning import finetune
from .loop import train
from .objectives.actor_critic import ActorCritic
from .objectives.distillation import Distillation, TeacherSupervision
from .objectives.extraction import ExtractionLikelihood
from .objectives.rewriting import RewritingLikelihood
from .objectives.salience import DenseSupervision
from .objectives.spans import SafeSpanLikelihood
from .starting import DEFAULT_ENCODER, new_stage

__all__ = [
    "DEFAULT_ENCODER",
    "ActorCritic",
    "CorpusArguments",
    "DenseSupervision",
    "Distillation",
    "ExtractionLikelihood",
    "RewritingLikelihood",
    "SafeSpanLikelihood",
    "TeacherSupervision",
    "TrainingArguments",
    "finetune",
    "load_corpus",
    "new_stage",
    "prepare_pairs",
    "train",
]
