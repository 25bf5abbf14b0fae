"""The summarizers of Dong's survey (2018), as parts of this framework. Importing this adds them to its tables."""

from ..abstractors import ABSTRACTORS
from ..extractor.extractor import ENCODERS, SELECTORS
from .abstractive.abstractor import EncoderDecoderAbstractor, NoAbstractor
from .extractive import classic, labellers, submodular, supervised_encoders, unsupervised_encoders
from .systems import SYSTEMS, ready_system

ABSTRACTORS.update({"none": NoAbstractor, "encoder-decoder": EncoderDecoderAbstractor})
ENCODERS.update(
    {
        "none": classic.NoEncoder,
        "addition": unsupervised_encoders.Addition,
        "auto-encoder": unsupervised_encoders.UnfoldingAutoEncoder,
        "cnn-lm": unsupervised_encoders.ConvolutionalLanguageModel,
        "prior": supervised_encoders.SummaryPrior,
        "cnn-lstm": supervised_encoders.ConvolutionThenLSTM,
        "gru-gru": supervised_encoders.TwoLevelGRU,
    }
)
SELECTORS.update(
    {
        "lead": classic.Lead,
        "versions": classic.Versions,
        "luhn": classic.Luhn,
        "teaser": classic.Teaser,
        "lsa": classic.LatentSemantics,
        "textrank": classic.TextRank,
        "submodular": submodular.CoverageAndDiversity,
        "prestige": submodular.Prestige,
        "regression": labellers.Regression,
        "lstm-labeller": labellers.LSTMLabeller,
        "running-summary": labellers.RunningSummary,
    }
)

__all__ = ["SYSTEMS", "ready_system"]
