"""What every selector offers the extractor."""

from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
from torch import Tensor, nn

from ..configuration import CondenseSelectConfig
from .budget import Choices, Chosen

if TYPE_CHECKING:
    from .coverage import Coverage


class Selection(NamedTuple):
    chosen: Chosen
    scores: np.ndarray  # one for each candidate


class Selector(nn.Module):
    reads_vectors: ClassVar[bool] = True
    searches_in_parts: ClassVar[bool] = True  # whether a long summary may be put together from parts of the document

    def __init__(self, config: CondenseSelectConfig, candidate_size: int) -> None:
        super().__init__()

    def choose(self, vectors: Tensor, choices: Choices, coverage: "Coverage | None") -> Selection:
        """Pick among one document's candidates.

        Args:
            vectors: The encoder's, `(candidates, candidate_size)`. Empty unless the selector `reads_vectors`.
            coverage: Given with the salience encoder.
        """
        raise NotImplementedError
