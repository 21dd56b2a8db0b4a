from . import datasets as datasets
from .chemistry import FingerprintTransformer as FingerprintTransformer

__version__: str
