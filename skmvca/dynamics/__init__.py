"""From trajectories to Markov models on shared states."""

from ._kinetics import stationary_distribution
from ._regular_space import RegularSpaceDiscretizer, looks_like_radians
from ._systems import System, read_systems
from ._transformer import TransitionMatrixTransformer
from ._warnings import SamplingWarning

__all__ = [
    "RegularSpaceDiscretizer",
    "SamplingWarning",
    "System",
    "TransitionMatrixTransformer",
    "looks_like_radians",
    "read_systems",
    "stationary_distribution",
]
