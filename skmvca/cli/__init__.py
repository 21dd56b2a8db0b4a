"""The ``skmvca`` command.

Commands import the library inside their functions, so that ``--help`` answers at once.
"""

import click

from .. import __version__
from ._audit import audit
from ._cluster import cluster
from ._demo import demo
from ._dynamics import dynamics
from ._messages import PlainMessagesGroup
from ._sample import sample
from ._split import split

_EXAMPLES = """\b
Examples:
  skmvca demo
  skmvca split assay.csv --target pIC50 -o folds.csv
  skmvca cluster library.sdf --clusters 100 -o clustered.sdf
  skmvca audit benchmark.xlsx --column split
"""


@click.group(
    cls=PlainMessagesGroup,
    commands=[audit, cluster, demo, dynamics, sample, split],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=_EXAMPLES,
)
@click.version_option(__version__, prog_name="skmvca")
def main() -> None:
    """Cluster molecules and reactions, and split them into folds that leak little.

    Reads CSV, TSV, .smi, SDF, Excel and Parquet files, gzipped or not.
    """
