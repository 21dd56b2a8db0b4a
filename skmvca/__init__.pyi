from . import datasets as datasets
from ._clustering import MinVarianceClustering as MinVarianceClustering
from .metrics import pairwise_dissimilarities as pairwise_dissimilarities
from ._coarse_grain import coarse_grain as coarse_grain
from ._state_differences import state_differences as state_differences
from .chemistry import FingerprintTransformer as FingerprintTransformer
from .dynamics import RegularSpaceDiscretizer as RegularSpaceDiscretizer
from .dynamics import SamplingWarning as SamplingWarning
from .dynamics import TransitionMatrixTransformer as TransitionMatrixTransformer

__version__: str
