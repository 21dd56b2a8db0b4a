"""Read and write the files of the ``skmvca`` command."""

from ._atomic import check_writable, write_atomically
from ._input import read_text

__all__ = ["check_writable", "read_text", "write_atomically"]
