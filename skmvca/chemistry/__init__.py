"""Molecules and reactions in, arrays out."""

import lazy_loader

# Names load on first use, so that worker processes start without importing scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
