"""Fingerprints as a scikit-learn transformer."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._columns import as_sequence
from .._validation import check_integer, check_option
from .._warn import warn_user
from ._batches import describe_errors, holds_reactions, map_chunks
from ._fingerprints import MACCS_BITS, MOLECULE_KINDS, REACTION_KINDS, Fingerprint, default_kind
from ._matrices import Block, fill_with_nan, join_dense, join_sparse, make_block

_CHIRAL_KINDS = ("morgan", "feature_morgan", "atom_pair", "topological_torsion")
# Below this, RDKit's simulated counts (four bits a feature, on each side) have no room.
_MIN_BITS = 16


class FingerprintTransformer(TransformerMixin, BaseEstimator):
    """Turn molecules or reactions into RDKit fingerprints, one row each.

    Parameters
    ----------
    kind : str, default="auto"
        For molecules: "morgan", "feature_morgan", "rdkit" (paths), "atom_pair",
        "topological_torsion" or "maccs". For reactions: "structural" (the atom pairs of the
        reactants, then those of the products) or "difference" (the products' atom-pair counts
        minus the reactants', so signed). Agents, written between the two ``>``, are left out.
        "auto" picks "morgan" or "structural" at `fit`.
    n_bits : int, default=2048
        The number of columns, at least 16. "maccs" always has 167.
    radius : int, default=2
        The radius of "morgan" and "feature_morgan". 2 corresponds to ECFP4.
    counts : bool, default=False
        Whether to count features. "maccs" and "structural" cannot; "difference" always does.
    include_chirality : bool, default=False
        Whether stereoisomers differ, for the Morgan, atom-pair and torsion kinds.
    standardize : bool, default=False
        Whether to fingerprint the neutral parent, without counter-ions, solvents or atom maps.
    on_error : {"raise", "nan", "warn", "ignore"}, default="raise"
        What bad rows do: raise one error that lists them, become rows of NaN, or become rows of
        zeros with or without a warning that lists them. Rows are never dropped.
    dtype : data-type, default=np.float32
        The type of the output. A row with a count that does not fit is a bad row.
    sparse_output : bool, default=False
        Whether to return a CSR array. The dense matrix is then never built.
    n_jobs : int, default=None
        The number of processes, as in joblib. Fewer than 2,000 rows start none.
    verbose : bool, default=False
        Whether to show progress.

    Attributes
    ----------
    kind_ : str
        The kind in use.
    n_features_out_ : int
        The number of columns.

    Examples
    --------
    >>> from skmvca import FingerprintTransformer
    >>> FingerprintTransformer().fit_transform(["CCO", "c1ccccc1O"]).shape
    (2, 2048)
    >>> FingerprintTransformer().fit(["CCO>>CC=O"]).kind_
    'structural'
    """

    def __init__(
        self,
        kind: str = "auto",
        *,
        n_bits: int = 2048,
        radius: int = 2,
        counts: bool = False,
        include_chirality: bool = False,
        standardize: bool = False,
        on_error: str = "raise",
        dtype: DTypeLike = np.float32,
        sparse_output: bool = False,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.kind = kind
        self.n_bits = n_bits
        self.radius = radius
        self.counts = counts
        self.include_chirality = include_chirality
        self.standardize = standardize
        self.on_error = on_error
        self.dtype = dtype
        self.sparse_output = sparse_output
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters, and see whether `X` holds molecules or reactions.

        Parameters
        ----------
        X : column of shape (n_rows,)
            SMILES, CXSMILES, InChI, reaction SMILES or RDKit objects, in a list, an array, a
            pandas or polars column, or a frame of one column.
        y : None
            Ignored.

        Returns
        -------
        self : FingerprintTransformer
            The fitted transformer.
        """
        check_option(self.kind, "kind", ("auto", *MOLECULE_KINDS, *REACTION_KINDS))
        reactions = holds_reactions(as_sequence(X))
        kind = default_kind(reactions) if self.kind == "auto" else self.kind
        _check_suits(kind, reactions)
        fingerprint = self._make_fingerprint(kind)
        self._check_output(fingerprint)
        self._fingerprint = fingerprint
        self.kind_ = kind
        self.n_features_out_ = fingerprint.n_bits
        return self

    def transform(self, X: Any) -> Any:
        """Compute the fingerprints.

        Parameters
        ----------
        X : column of shape (n_rows,)
            Structures, in any form that `fit` takes.

        Returns
        -------
        fingerprints : ndarray or CSR array of shape (n_rows, n_features_out)
            One row for each row of `X`, in the same order.
        """
        check_is_fitted(self)
        dtype = self._check_output(self._fingerprint)
        items = as_sequence(X)
        _check_suits(self.kind_, holds_reactions(items))
        task = partial(make_block, self._fingerprint, self.standardize, dtype)
        errors: dict[int, str] = {}

        def blocks() -> Iterator[tuple[slice, Block]]:
            chunks = map_chunks(task, items, "Fingerprints", self.n_jobs, self.verbose)
            for rows, (block, reasons) in chunks:
                errors.update({rows.start + row: reason for row, reason in reasons.items()})
                yield rows, block

        if self.sparse_output:
            matrix = join_sparse(blocks(), dtype)
        else:
            matrix = join_dense(blocks(), (len(items), self.n_features_out_), dtype)
        if not errors or self.on_error == "ignore":
            return matrix
        if self.on_error == "nan":
            return fill_with_nan(matrix, list(errors))
        message = describe_errors(errors, items)
        if self.on_error == "raise":
            raise ValueError(f'{message}\nTo keep such rows and mark them, pass on_error="nan".')
        warn_user(f"{message}\nTheir fingerprints are all zero.")
        return matrix

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns by kind and position, as in ``morgan_0``.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        names : ndarray of shape (n_features_out,)
            The names, as objects.
        """
        check_is_fitted(self)
        return np.array([f"{self.kind_}_{n}" for n in range(self.n_features_out_)], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _make_fingerprint(self, kind: str) -> Fingerprint:
        n_bits = check_integer(self.n_bits, "n_bits", _MIN_BITS)
        radius = check_integer(self.radius, "radius", 0)
        for name in ("counts", "include_chirality", "standardize", "sparse_output"):
            check_option(getattr(self, name), name, (False, True))
        if self.counts and kind in ("maccs", "structural"):
            raise ValueError(f"kind={kind!r} has bits only; it does not take counts=True.")
        if self.include_chirality and kind not in _CHIRAL_KINDS:
            raise ValueError(f"kind={kind!r} does not take include_chirality=True.")
        if kind == "structural" and n_bits % 2:
            raise ValueError(f"n_bits must be even, half for each side; got {n_bits}.")
        return Fingerprint(
            kind,
            n_bits=MACCS_BITS if kind == "maccs" else n_bits,
            radius=radius,
            counts=bool(self.counts) or kind == "difference",
            include_chirality=bool(self.include_chirality),
        )

    def _check_output(self, fingerprint: Fingerprint) -> np.dtype:
        """Return the dtype, if it can hold every value that the settings give."""
        check_option(self.on_error, "on_error", ("raise", "nan", "warn", "ignore"))
        dtype = np.dtype(self.dtype)
        if self.on_error == "nan":
            allowed, need = "f", 'a float type for on_error="nan"'
        elif fingerprint.kind == "difference":
            allowed, need = "fi", "a signed type for differences"
        elif fingerprint.counts:
            allowed, need = "fiu", "an integer or float type for counts"
        else:
            allowed, need = "fiub", "a boolean, integer or float type"
        if dtype.kind not in allowed:
            raise ValueError(f"dtype must be {need}; got {dtype}.")
        if self.sparse_output and dtype == np.float16:
            raise ValueError("SciPy's sparse arrays cannot hold float16; use another dtype.")
        return dtype


def _check_suits(kind: str, reactions: bool | None) -> None:
    if reactions is not None and reactions != (kind in REACTION_KINDS):
        found, wanted = ("reactions", "molecules") if reactions else ("molecules", "reactions")
        raise ValueError(f"X holds {found}, but the {kind!r} fingerprint is for {wanted}.")
