"""NumPy's arrays and SciPy's sparse ones."""

import functools
from typing import Any

import numpy

from .. import _native
from .._matrix import VALUE_TYPES, Array, Matrix
from .base import Framework


def read_compressed(a: Any, entries: int) -> Matrix:
    """For CuPy too. The public flags would inspect the matrix, so this reads what they have cached."""
    matrix = Matrix(a.format, a.shape, a.data[:entries], a.indptr)
    setattr(matrix, "rows" if a.format == "csc" else "columns", a.indices[:entries])
    if getattr(a, "_has_sorted_indices", False):
        matrix.known = "KNOWN_CANONICAL" if getattr(a, "_has_canonical_format", False) else "KNOWN_SORTED"
    return matrix


@functools.cache
def _prototype(format: str, family: str) -> Any:
    from scipy import sparse

    return getattr(sparse, f"{format}_{family}")((1, 1))


def _is_matrix(like: Any) -> bool:
    from scipy import sparse

    # Before SciPy 1.11, an array is a matrix that says otherwise.
    return isinstance(like, (sparse.spmatrix, numpy.matrix)) and not getattr(like, "_is_array", False)


class SciPy(Framework):
    name = "NumPy or SciPy"
    xp = numpy
    formats = ("csr", "csc", "coo", "bsr")
    sparse_dtypes = frozenset(VALUE_TYPES) - {"float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"}

    def is_dense(self, given: Any) -> bool:
        return isinstance(given, numpy.ndarray)

    def read(self, sparse: Any, keyword: str) -> Matrix:
        if sparse.format not in self.formats:
            sparse = sparse.tocsr()
        if sparse.format == "coo":
            # Its flag is no use: a DOK matrix sets it on entries in any order, and old versions mean by columns.
            return Matrix("coo", sparse.shape, sparse.data, rows=sparse.row, columns=sparse.col)
        return read_compressed(sparse, sparse.indptr[-1])

    def build(self, matrix: Matrix, like: Any) -> Any:
        built = self.adopt(matrix, like)
        built.has_canonical_format = True
        return built

    def adopt(self, matrix: Matrix, like: Any) -> Any:
        """With no flags set. SciPy's constructors would scan the indices, and narrow them."""
        prototype = _prototype(matrix.format, "matrix" if _is_matrix(like) else "array")
        built = object.__new__(type(prototype))
        vars(built).update(vars(prototype), _shape=matrix.shape, data=matrix.values)
        if matrix.format != "coo":
            built.indptr = matrix.offsets
            built.indices = matrix.rows if matrix.format == "csc" else matrix.columns
        elif hasattr(built, "coords"):
            built.coords = matrix.rows, matrix.columns
        else:
            built.row, built.col = matrix.rows, matrix.columns
        return built

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        return numpy.empty(shape, dtype)

    def _is_readable(self, array: Array) -> bool:
        # NumPy aligns a complex number as its parts.
        is_aligned = array.ctypes.data % array.itemsize == 0 if array.dtype.kind == "c" else array.flags.aligned
        return bool(is_aligned and array.dtype.isnative)

    def is_contiguous(self, array: Array) -> bool:
        return array.flags.c_contiguous and self._is_readable(array)

    def strides(self, array: Array) -> tuple[int, ...] | None:
        return super().strides(array) if self._is_readable(array) else None

    def copy(self, array: Array) -> Array:
        return numpy.array(array, array.dtype.newbyteorder("="), order="C")

    def export(self, array: Array) -> _native.Array:
        # Only the address counts, and NumPy exports none of the types that ml_dtypes adds to it.
        return _native.Array(array.view(f"u{array.itemsize}") if array.dtype.isbuiltin == 2 else array)

    def require_writable(self, array: Array, keyword: str) -> None:
        if not array.flags.writeable:
            raise ValueError(f"{keyword} is read-only")


ON_CPU = SciPy()


def find(given: Any) -> SciPy | None:
    if isinstance(given, numpy.ndarray):
        # A masked array would lose its mask.
        return None if hasattr(given, "mask") else ON_CPU
    return ON_CPU if hasattr(given, "tocsr") else None
