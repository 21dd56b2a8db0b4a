"""Minimum variance cluster analysis: Ward's clustering on any dissimilarity."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, so that `skmvca --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

__version__ = "0.2.0"
