from . import datasets as datasets
from . import plot as plot
from . import report as report
from ._clustering import MinVarianceClustering as MinVarianceClustering
from ._coarse_grain import coarse_grain as coarse_grain
from ._sampling import cluster_sample as cluster_sample
from ._state_differences import state_differences as state_differences
from .chemistry import FingerprintTransformer as FingerprintTransformer
from .dynamics import RegularSpaceDiscretizer as RegularSpaceDiscretizer
from .dynamics import SamplingWarning as SamplingWarning
from .dynamics import TransitionMatrixTransformer as TransitionMatrixTransformer
from .metrics import pairwise_dissimilarities as pairwise_dissimilarities
from .selection import class_table as class_table
from .selection import cluster_stability as cluster_stability
from .selection import compare_clusterings as compare_clusterings

__version__: str
from .splitting import ClusterGroupSplitter as ClusterGroupSplitter
from .splitting import LeakageReport as LeakageReport
from .splitting import SplitWarning as SplitWarning
from .splitting import cluster_split as cluster_split
from .splitting import leakage_report as leakage_report
