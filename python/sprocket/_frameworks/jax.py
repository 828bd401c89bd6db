"""JAX's arrays, BCOO and BCSR, outside jit.

JAX does not tell its stream, so each side waits for the other. The library writes only into arrays that JAX has just
made and that nobody else has seen.
"""

import functools
from typing import Any

import jax
from jax.experimental import sparse as jax_sparse

from .. import _native
from .._matrix import Array, Matrix
from .base import CPU, Framework


class Jax(Framework):
    name = "JAX"
    xp = jax.numpy
    formats = ("csr", "coo")
    is_mutable = False

    def __init__(self, device: Any) -> None:
        if device.platform not in ("cpu", "gpu", "cuda", "rocm"):
            raise ValueError(f"Sprocket works on the CPU, CUDA and ROCm, and this array is on {device}")
        backend = "amd" if "rocm" in device.client.platform_version.lower() else "cuda"
        super().__init__(CPU if device.platform == "cpu" else device.local_hardware_id, backend)
        self.device = device

    def is_dense(self, given: Any) -> bool:
        return isinstance(given, jax.Array)

    def read(self, sparse: Any, keyword: str) -> Matrix:
        if sparse.n_sparse != 2 or sparse.ndim != 2:
            raise ValueError(f"{keyword} must have two sparse dimensions and no others")
        known = "KNOWN_NOTHING"
        if sparse.indices_sorted:
            known = "KNOWN_CANONICAL" if sparse.unique_indices else "KNOWN_SORTED"
        # Both formats may be padded: BCSR after its last offset, and BCOO with indices beyond the shape.
        if isinstance(sparse, jax_sparse.BCSR):
            end = int(sparse.indptr[-1])
            return Matrix("csr", sparse.shape, sparse.data[:end], sparse.indptr, None, sparse.indices[:end], known)
        values, rows, columns = sparse.data, sparse.indices[:, 0], sparse.indices[:, 1]
        inside = (rows < sparse.shape[0]) & (columns < sparse.shape[1])
        if not inside.all():
            values, rows, columns = values[inside], rows[inside], columns[inside]
        return Matrix("coo", sparse.shape, values, None, rows, columns, known)

    def build(self, matrix: Matrix, like: Any) -> Any:
        flags = {"shape": matrix.shape, "indices_sorted": True, "unique_indices": True}
        if matrix.format == "coo":
            return jax_sparse.BCOO((matrix.values, jax.numpy.stack([matrix.rows, matrix.columns], axis=1)), **flags)
        return jax_sparse.BCSR((matrix.values, matrix.columns, matrix.offsets), **flags)

    def signature(self, given: Any, arrays: list[Array]) -> None:
        return None

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        if jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise TypeError(f"JAX has {dtype} only with jax_enable_x64")
        try:
            return _concrete(jax.numpy.zeros(shape, dtype, device=self.device)).block_until_ready()
        except jax.errors.JaxRuntimeError as error:
            if "RESOURCE_EXHAUSTED" in str(error):
                raise MemoryError(*error.args) from None
            raise

    def positions(self, shape: tuple[int, ...]) -> Array:
        return self.empty(shape, "int64") if jax.config.jax_enable_x64 else self.empty((*shape, 2), "int32")

    def read_positions(self, written: Array) -> Array:
        return written if jax.config.jax_enable_x64 else written[..., 0]

    def from_host(self, array: Any) -> Array:
        narrowed = array.astype(jax.dtypes.canonicalize_dtype(array.dtype))
        if array.dtype.kind in "iu" and (narrowed != array).any():
            raise OverflowError("JAX has integers beyond 32 bits only with jax_enable_x64")
        return jax.device_put(narrowed, self.device)

    def astype(self, array: Array, dtype: str) -> Array:
        return array.astype(jax.dtypes.canonicalize_dtype(dtype))

    def is_contiguous(self, array: Array) -> bool:
        return True

    def export(self, array: Array) -> _native.Array:
        return _native.Array(array.block_until_ready())

    def scratch(self, size: int) -> _native.Array:
        # JAX compiles a program for each size, so there are only eight for each power of two.
        step = 1 << max(size.bit_length() - 4, 12)
        return super().scratch(-(-size // step) * step)

    def queue(self) -> _native.Queue:
        return super().queue() if self.gpu == CPU else _native.Queue(self.gpu, 0, 0, None, self.scratch, True)


_on = functools.cache(Jax)


def _concrete(array: Array) -> Array:
    if isinstance(array, jax.core.Tracer):
        raise TypeError("Sprocket works outside jax.jit, jax.grad and jax.vmap only")
    return array


def find(given: Any) -> Jax | None:
    array = given.data if isinstance(given, (jax_sparse.BCOO, jax_sparse.BCSR)) else given
    if not isinstance(array, jax.Array):
        return None
    device, *others = _concrete(array).devices()
    if others:
        raise ValueError("Sprocket works on one device, and this array is spread over several")
    return _on(device)
