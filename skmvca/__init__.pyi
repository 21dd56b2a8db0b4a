from . import datasets as datasets

__version__: str
