"""What Sprocket needs of a framework. The defaults suit one whose arrays behave as NumPy's do."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable
from pathlib import Path
from typing import Any

from .. import _native
from .._matrix import VALUE_TYPES, Array, Matrix

CPU = -1


@functools.cache
def _default_threads() -> int:
    """OpenMP's choice, or one after a fork: its threads would wait for the parent's, if that had any."""
    forked_without_exec = 0x40
    flags = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6])
    return 1 if flags & forked_without_exec else 0


@functools.cache
def name_of_dtype(dtype: Any) -> str:
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


class Framework(ABC):
    """A framework on one device."""

    name: str
    xp: Any  # the module of its array functions
    formats: Collection[str]  # the sparse ones
    sparse_dtypes: Collection[str] = VALUE_TYPES.keys()
    default_index = "int32"
    is_mutable = True

    def __init__(self, gpu: int = CPU, backend: str = "host") -> None:
        if gpu != CPU and backend != _native.backend:
            toolkit = "CUDA" if backend == "cuda" else "ROCm"
            raise ValueError(
                f"this array is on a GPU, and Sprocket was built without {toolkit}: "
                "install it again where that toolkit is"
            )
        self.gpu = gpu

    def __str__(self) -> str:
        return f"{self.name} on " + ("the CPU" if self.gpu == CPU else f"GPU {self.gpu}")

    # Matrices

    @abstractmethod
    def is_dense(self, given: Any) -> bool: ...

    @abstractmethod
    def read(self, sparse: Any, keyword: str) -> Matrix:
        """Its own arrays, and what its flags say of them."""

    @abstractmethod
    def build(self, matrix: Matrix, like: Any) -> Any:
        """A sparse matrix over canonical arrays, of the family that `like` belongs to."""

    def signature(self, given: Any, arrays: list[Array]) -> Hashable:
        """All that a call's checks could see of an array or a matrix, whose arrays it lists. None if they see more."""
        if self.is_dense(given):
            arrays.append(given)
            return (self, given.dtype, given.shape) if self.is_contiguous(given) else None
        # Any other format would be copied.
        return self._signature_of(self.read(given, ""), arrays) if given.format in self.formats else None

    def _signature_of(self, a: Matrix, arrays: list[Array]) -> Hashable:
        parts = [self.signature(part, arrays) for part in (a.values, a.offsets, a.rows, a.columns) if part is not None]
        return None if None in parts else (a.format, a.shape, a.known, *parts)

    def allocate_coordinates(self, matrix: Matrix, entries: int, dtype: str) -> None:
        matrix.rows, matrix.columns = self.empty((entries,), dtype), self.empty((entries,), dtype)

    def required_index(self, format: str) -> str | None:
        return None

    # Arrays

    @abstractmethod
    def empty(self, shape: tuple[int, ...], dtype: str) -> Array: ...

    def positions(self, shape: tuple[int, ...]) -> Array:
        """Room for 64-bit positions, which `read_positions` turns into an array."""
        return self.empty(shape, "int64")

    def read_positions(self, written: Array) -> Array:
        return written

    def from_host(self, array: Any) -> Array:
        return self.xp.asarray(array)

    def astype(self, array: Array, dtype: str) -> Array:
        return array.astype(dtype)

    def is_contiguous(self, array: Array) -> bool:
        """Row-major, and as the library can read it."""
        return bool(array.flags.c_contiguous)

    def strides(self, array: Array) -> tuple[int, ...] | None:
        """In elements, or None if the library cannot read the array at any stride."""
        size = array.itemsize
        return None if any(step % size for step in array.strides) else tuple(step // size for step in array.strides)

    def placement(self, array: Array) -> tuple[int, int, tuple[int, ...]]:
        """In bytes: the address of the first element, the size of each, and the strides."""
        return array.__array_interface__["data"][0], array.itemsize, array.strides

    def span(self, array: Array) -> tuple[int, int]:
        """The addresses between which the elements lie, if there are any."""
        first, size, strides = self.placement(array)
        reaches = [(length - 1) * step for length, step in zip(array.shape, strides, strict=True)]
        return first + sum(min(reach, 0) for reach in reaches), first + sum(max(reach, 0) for reach in reaches) + size

    def copy(self, array: Array) -> Array:
        return array.copy(order="C")

    def contiguous(self, array: Array) -> Array:
        return array if self.is_contiguous(array) else self.copy(array)

    @abstractmethod
    def export(self, array: Array) -> _native.Array: ...

    def address(self, array: Array) -> int:
        return self.export(array).address

    def require_writable(self, array: Array, keyword: str) -> None:
        if not self.is_mutable:
            raise TypeError(f"{keyword} cannot be changed in place, since the arrays of {self.name} are immutable")

    def assign(self, array: Array, values: Array) -> None:
        array[...] = values

    def mark_written(self, array: Array) -> None:  # noqa: B027
        """Tells the framework that the library has changed an array."""

    # Work

    def stream(self) -> tuple[int, object]:
        """The current stream, and whatever keeps it alive."""
        return 0, None

    def threads(self) -> int:
        return _default_threads()

    def scratch(self, size: int) -> _native.Array:
        return self.export(self.empty((size,), "uint8"))

    def queue(self) -> _native.Queue:
        if self.gpu == CPU:
            return _native.Queue(CPU, self.threads(), 0, None, None, False)
        return _native.Queue(self.gpu, 0, *self.stream(), self.scratch, False)

    # Gradients

    def needs_gradient(self, given: Any) -> bool:
        return False
