"""The ``skmvca`` command.

Commands import the library inside their functions, so that ``--help`` answers at once.
"""

import click

from .. import __version__
from ._messages import PlainMessagesGroup


@click.group(cls=PlainMessagesGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="skmvca")
def main() -> None:
    """Cluster molecules and reactions, and split them into folds that do not leak."""
