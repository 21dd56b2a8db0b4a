"""Turn users' tables of numbers into arrays, and give their rows a canonical order."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from .._columns import as_sequence, holds_text, is_column_of_objects
from .._threads import slices
from .._validation import name_rows

_CELLS_IN_CACHE = 2**17


def as_numeric(X: Any, *, any_shape: bool = False) -> Any:
    """Return X as an ndarray or a CSR matrix, without copying one that is already so."""
    if is_column_of_objects(X) and (items := as_sequence(X)):
        if hasattr(items[0], "ToList"):  # RDKit's vectors
            X = [item.ToList() for item in items]
        elif type(items[0]).__module__.startswith("rdkit"):
            raise ValueError("X holds RDKit structures. Put a FingerprintTransformer first.")
        elif np.ndim(items[0]):
            X = items
    shapes = {"ensure_2d": not any_shape, "allow_nd": any_shape}
    try:
        return check_array(X, "csr", ensure_all_finite=False, input_name="X", **shapes)
    except ValueError as error:
        columns = X.items() if hasattr(X, "columns") and hasattr(X, "items") else ()
        if texts := [repr(name) for name, column in columns if holds_text(column)]:
            raise ValueError(
                f"X has text in {name_rows(texts, 'column')}. Pass the one column of structures "
                "or strings, or else only numbers."
            ) from error
        raise


def row_chunks(X: Any) -> list[slice]:
    """Cut the rows of a dense array into pieces that stay in cache over several passes."""
    return slices(len(X), max(1, _CELLS_IN_CACHE * len(X) // max(X.size, 1)))


def as_canonical_csr(X: Any) -> sparse.csr_array:
    """Return a float64 copy with sorted indices and no repeated or zero entries."""
    matrix = sparse.csr_array(X, copy=True).astype(np.float64)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def refuse_cells(X: Any, bad: np.ndarray, problem: str) -> None:
    """Name the rows that hold `bad` cells, which is a mask over X or over its stored entries."""
    if bad.any():
        if sparse.issparse(X):
            rows = np.unique(np.searchsorted(X.indptr, np.flatnonzero(bad), "right") - 1)
        else:
            rows = np.flatnonzero(bad.reshape(len(bad), -1).any(axis=1))
        raise ValueError(f"{problem} in {name_rows(rows)}.")


def check_finite(X: Any, *, allow_nan: bool = False) -> None:
    """Name the rows that hold NaN or an infinity."""
    values = X.data if sparse.issparse(X) else X
    if not allow_nan:
        refuse_cells(X, np.isnan(values), "X contains NaN")
    refuse_cells(X, np.isinf(values), "X contains infinity")


def as_finite_floats(X: Any, *, allow_nan: bool = False) -> Any:
    """Return a float64 copy of a table of finite numbers, dense or sparse as it came."""
    X = as_numeric(X)
    # Adding zero turns -0.0 into 0.0, so that equal rows have equal bytes.
    X = as_canonical_csr(X) if sparse.issparse(X) else np.add(X, 0.0, dtype=np.float64, order="C")
    check_finite(X, allow_nan=allow_nan)
    return X


def check_width(n_columns: int, expected: int) -> None:
    """Refuse new rows whose width differs from that of the rows they are compared with."""
    if n_columns != expected:
        raise ValueError(f"Rows of {n_columns} features cannot be compared to rows of {expected}.")


def stack_rows(top: Any, bottom: Any) -> Any:
    """Join two tables, in the form (dense or sparse) of the first."""
    check_width(bottom.shape[1], top.shape[1])
    if sparse.issparse(top):
        return sparse.vstack([top, as_canonical_csr(bottom)], format="csr")
    return np.vstack([top, bottom.toarray() if sparse.issparse(bottom) else bottom])


def byte_keys(X: np.ndarray) -> np.ndarray:
    """View each row of a contiguous array as one string of bytes."""
    return X.view(f"S{X.shape[1] * X.itemsize}").ravel()


def _sortable(values: np.ndarray) -> np.ndarray:
    """Recode float64 values so that their bytes sort as the numbers do."""
    bits = values.view(np.int64)
    return (bits ^ ((bits >> 63) | np.iinfo(np.int64).min)).astype(">i8")


def row_keys(X: Any) -> np.ndarray:
    """Return keys that put the rows of a float64 table in lexicographic order."""
    if not sparse.issparse(X):
        return byte_keys(_sortable(X))
    # A row whose first entry comes later sorts earlier, as its dense form does if positive.
    entries = np.column_stack([~X.indices.astype(np.int64), _sortable(X.data)]).astype(">i8")
    return np.array([row.tobytes() for row in np.split(entries, X.indptr[1:-1])], dtype=object)
