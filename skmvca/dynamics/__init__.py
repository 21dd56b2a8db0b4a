"""From trajectories to Markov models on shared states."""

from ._equalizing import SamplingWarning
from ._regular_space import RegularSpaceDiscretizer
from ._transformer import TransitionMatrixTransformer

__all__ = ["RegularSpaceDiscretizer", "SamplingWarning", "TransitionMatrixTransformer"]
