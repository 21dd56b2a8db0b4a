"""Import optional dependencies, and say how to install one that is missing."""

from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, which comes with the extra of skmvca named `extra`."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise ModuleNotFoundError(
            f"This needs {package}, which is not installed. Run `pip install {package}`, or "
            f'`pip install ".[{extra}]"` in your copy of skmvca.',
            name=package,
        ) from error
