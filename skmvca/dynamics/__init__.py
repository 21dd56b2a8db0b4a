"""From trajectories to Markov models on shared states."""

from ._kinetics import stationary_distribution
from ._regular_space import RegularSpaceDiscretizer
from ._systems import System, read_systems
from ._transformer import TransitionMatrixTransformer
from ._warnings import SamplingWarning

__all__ = [
    "RegularSpaceDiscretizer",
    "SamplingWarning",
    "System",
    "TransitionMatrixTransformer",
    "read_systems",
    "stationary_distribution",
]
