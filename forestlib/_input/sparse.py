"""Sparse matrices, which stay sparse: a cell that is not stored is zero."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.utils import check_array


def as_sparse_table(X: Any) -> csr_matrix:
    """X in rows, as floats, with each cell stored once at most and no zero stored at all."""
    X = check_array(X, accept_sparse="csr", ensure_all_finite="allow-nan", input_name="X")
    X = csr_matrix(X, dtype=np.float64)
    X.check_format()  # kernels would read outside a malformed matrix without a word
    if not (X.has_canonical_format and X.data.all()):
        X = X.copy()  # the user's own matrix stays as it is
        X.sum_duplicates()
        X.eliminate_zeros()
    return X
