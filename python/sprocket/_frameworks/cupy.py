"""CuPy's arrays and cupyx.scipy.sparse."""

import functools
from typing import Any

import cupy
from cupyx.scipy import sparse as cupy_sparse

from .. import _native
from .._matrix import Array, Matrix
from .base import Framework
from .scipy import read_compressed


class CuPy(Framework):
    name = "CuPy"
    xp = cupy
    formats = ("csr", "csc", "coo")
    sparse_dtypes = ("bool", "float32", "float64", "complex64", "complex128")

    def is_dense(self, given: Any) -> bool:
        return isinstance(given, cupy.ndarray)

    def read(self, sparse: Any, keyword: str) -> Matrix:
        if sparse.format not in self.formats:
            sparse = sparse.tocsr()
        if sparse.format == "coo":
            # Its flag is no use, since CuPy copies SciPy's.
            return Matrix("coo", sparse.shape, sparse.data, rows=sparse.row, columns=sparse.col)
        return read_compressed(sparse, sparse.data.size)

    def build(self, matrix: Matrix, like: Any) -> Any:
        built = self.adopt(matrix, like)
        built.has_canonical_format = True
        return built

    def adopt(self, matrix: Matrix, like: Any) -> Any:
        """With no flags set."""
        is_array = isinstance(like, getattr(cupy_sparse, "sparray", ()))
        kind = getattr(cupy_sparse, matrix.format + ("_array" if is_array else "_matrix"))
        if matrix.format == "coo":
            indices = matrix.rows, matrix.columns
        else:
            indices = matrix.rows if matrix.format == "csc" else matrix.columns, matrix.offsets
        # The constructor waits for the GPU, and narrows the indices. Older versions have nothing else.
        if hasattr(kind, "_from_parts"):
            return kind._from_parts(matrix.values, *indices, matrix.shape)
        return kind((matrix.values, indices) if matrix.format == "coo" else (matrix.values, *indices), matrix.shape)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        with cupy.cuda.Device(self.gpu):
            return cupy.empty(shape, dtype)

    def from_host(self, array: Any) -> Array:
        with cupy.cuda.Device(self.gpu):
            return cupy.asarray(array)

    def astype(self, array: Array, dtype: str) -> Array:
        with array.device:
            return array.astype(dtype)

    def placement(self, array: Array) -> tuple[int, int, tuple[int, ...]]:
        return array.data.ptr, array.itemsize, array.strides

    def copy(self, array: Array) -> Array:
        with array.device:
            return array.copy(order="C")

    def assign(self, array: Array, values: Array) -> None:
        with array.device:
            array[...] = values

    def export(self, array: Array) -> _native.Array:
        # We work on CuPy's own stream, so it need not order another after that.
        return _native.Array(array.__dlpack__(stream=-1))

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def stream(self) -> tuple[int, object]:
        current = cupy.cuda.get_current_stream(self.gpu)
        return current.ptr, current


@functools.cache
def _on(gpu: int) -> CuPy:
    return CuPy(gpu, "amd" if cupy.cuda.runtime.is_hip else "cuda")


def find(given: Any) -> CuPy | None:
    if isinstance(given, cupy.ndarray):
        return _on(given.device.id)
    return _on(given.data.device.id) if cupy_sparse.issparse(given) else None
