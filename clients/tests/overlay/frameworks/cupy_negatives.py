"""Compares CuPy's eliminate_zeros with SciPy's on a row with negative values, and exits with 2 if they differ."""

import sys

import cupy
import numpy as np
import scipy.sparse
from cupyx.scipy import sparse

agreed = True
for dtype in (np.float32, np.float64):
    arrays = (np.array([1, -2, 0, 3, -4], dtype), np.arange(5, dtype=np.int32), np.array([0, 5], np.int32))
    on_gpu = sparse.csr_matrix(tuple(map(cupy.asarray, arrays)), shape=(1, 5))
    on_host = scipy.sparse.csr_matrix(arrays, shape=(1, 5))
    on_gpu.eliminate_zeros()
    on_host.eliminate_zeros()
    found, expected = ([a.data.tolist(), a.indices.tolist(), a.indptr.tolist()] for a in (on_gpu, on_host))
    print(f"{dtype.__name__} data, indices, indptr: CuPy {found}, SciPy {expected}")
    agreed &= found == expected
sys.exit(0 if agreed else 2)
