"""Plots of trees, clusters and folds. Matplotlib loads only when something is drawn."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
