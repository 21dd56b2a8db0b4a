"""Everything that splitting needs to know about a column of structures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._columns import as_sequence
from .._packed import PackedBits
from .._validation import check_option
from ._batches import describe_errors, holds_reactions, map_chunks, map_structures
from ._fingerprints import Fingerprint, default_kind
from ._identity import number_compounds, rough_key
from ._parsing import Structure
from ._skeleton import KEY_BYTES
from ._standardize import standardize


@dataclass(frozen=True, eq=False)
class Structures:
    """Fingerprints and identities of molecules or reactions, one a row.

    ``len(structures)`` counts the rows, and ``structures[rows]`` selects some.

    Attributes
    ----------
    fingerprints : PackedBits
        The bits of ``FingerprintTransformer(standardize=True)``.
    as_written : PackedBits
        The bits of ``FingerprintTransformer()``.
    compounds : ndarray of shape (n_rows,) or None
        Equal for rows that are one compound or reaction. A bad row has a number of its own.
    errors : dict of int to str
        Why each bad row could not be read. Its fingerprints are empty.

    Examples
    --------
    >>> from skmvca.chemistry import read_structures
    >>> read_structures(["CCO", "CCN", None], on_error="ignore")[[2, 0]].errors
    {0: 'the value is missing'}
    """

    fingerprints: PackedBits
    as_written: PackedBits
    compounds: np.ndarray | None
    errors: dict[int, str]

    def __len__(self) -> int:
        return len(self.fingerprints)

    def __getitem__(self, rows: np.ndarray | slice) -> "Structures":
        origins = np.arange(len(self))[rows]
        bad = np.flatnonzero(np.isin(origins, list(self.errors)))
        fingerprints = self.fingerprints[origins]
        return Structures(
            fingerprints,
            fingerprints if self.as_written is self.fingerprints else self.as_written[origins],
            None if self.compounds is None else self.compounds[origins],
            {int(row): self.errors[origins[row]] for row in bad},
        )


def read_structures(
    X: Any,
    *,
    identify: bool = True,
    on_error: str = "raise",
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Structures:
    """Fingerprint molecules or reactions, and find the rows that are the same compound.

    Parameters
    ----------
    X : column of shape (n_rows,)
        SMILES, CXSMILES, InChI, reaction SMILES or RDKit objects.
    identify : bool, default=True
        Whether to fill ``compounds``. Rows are one compound if they differ only in spelling, salt,
        charge, stereochemistry, tautomer, isotopes, atom maps, agents or the order of reactants.
    on_error : {"raise", "ignore"}, default="raise"
        Whether bad rows raise one error, or keep their place and are listed in ``errors``.
    n_jobs : int, default=None
        The number of processes, as in joblib.
    verbose : bool, default=False
        Whether to show progress.

    Returns
    -------
    structures : Structures
        Morgan fingerprints for molecules, or structural ones for reactions, of 2,048 bits.

    Examples
    --------
    >>> from skmvca.chemistry import read_structures
    >>> acid, salt, other = read_structures(["CC(=O)O", "CC(=O)[O-].[Na+]", "CCO"]).compounds
    >>> print(acid == salt, acid == other)
    True False
    """
    check_option(on_error, "on_error", ("raise", "ignore"))
    items = as_sequence(X)
    fingerprint = Fingerprint(default_kind(holds_reactions(items)))
    parents = np.empty((len(items), fingerprint.n_bytes), dtype=np.uint8)
    written = parents
    keys = np.empty(len(items), dtype="<u8")
    errors: dict[int, str] = {}

    task = partial(_read_chunk, fingerprint, identify)
    for rows, (chunk, chunk_keys) in map_chunks(task, items, "Reading", n_jobs, verbose):
        # One array serves for both fingerprints until they first differ.
        if written is parents and chunk.as_written is not chunk.fingerprints:
            written = np.empty_like(parents)
            written[: rows.start] = parents[: rows.start]
        parents[rows] = chunk.fingerprints.data
        written[rows] = chunk.as_written.data
        keys[rows] = chunk_keys
        errors |= {rows.start + row: reason for row, reason in chunk.errors.items()}
    if errors and on_error == "raise":
        raise ValueError(describe_errors(errors, items))

    compounds = None
    if identify:
        good = np.delete(np.arange(len(items)), list(errors))
        compounds = np.empty(len(items), dtype=np.int64)
        numbers = number_compounds([items[row] for row in good], keys[good], n_jobs, verbose)
        compounds[good] = numbers
        compounds[list(errors)] = numbers.max(initial=-1) + 1 + np.arange(len(errors))
    fingerprints = PackedBits(parents, fingerprint.n_bits)
    as_written = fingerprints if written is parents else PackedBits(written, fingerprint.n_bits)
    return Structures(fingerprints, as_written, compounds, errors)


def _read_chunk(
    fingerprint: Fingerprint, identify: bool, items: Sequence[Any]
) -> tuple[Structures, np.ndarray]:
    make_bits = fingerprint.bit_maker()
    no_bits, no_key = bytes(fingerprint.n_bytes), bytes(KEY_BYTES)

    def read(structure: Structure) -> tuple[bytes, bytes, bytes]:
        parent = standardize(structure)
        bits = make_bits(parent)
        written = bits if parent is structure else make_bits(structure)
        return bits, written, rough_key(parent) if identify else no_key

    results, errors = map_structures(read, items, (no_bits, no_bits, no_key))
    parents, written, keys = zip(*results, strict=True)
    fingerprints = fingerprint.pack(parents)
    as_written = fingerprints if written == parents else fingerprint.pack(written)
    chunk = Structures(fingerprints, as_written, None, errors)
    return chunk, np.frombuffer(b"".join(keys), dtype="<u8")
