"""Read and write the files of the ``skmvca`` command."""

import lazy_loader

# The names are listed in __init__.pyi, so that reading plain text does not wait for RDKit.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
