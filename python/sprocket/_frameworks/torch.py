"""PyTorch's strided and sparse tensors."""

import functools
from collections.abc import Hashable
from typing import Any

import torch
from torch.utils.dlpack import to_dlpack

from .. import _native
from .._matrix import Array, Matrix
from .base import CPU, Framework

LAYOUTS = {"csr": torch.sparse_csr, "csc": torch.sparse_csc, "coo": torch.sparse_coo, "bsr": torch.sparse_bsr}
FLOAT8 = {torch.float8_e4m3fn, torch.float8_e5m2}
FORMATS = {layout: format for format, layout in LAYOUTS.items()}


class OutOfMemoryError(MemoryError, torch.cuda.OutOfMemoryError):  # type: ignore[misc]
    """For those who catch Python's error, and those who catch PyTorch's."""


class Torch(Framework):
    name = "PyTorch"
    xp = torch
    formats = tuple(LAYOUTS)
    default_index = "int64"

    def __init__(self, device: Any) -> None:
        if device.type not in ("cpu", "cuda"):
            raise ValueError(f"Sprocket works on the CPU, CUDA and ROCm, and this tensor is on {device}")
        super().__init__(CPU if device.type == "cpu" else device.index, "amd" if torch.version.hip else "cuda")
        self.device = device

    def is_dense(self, given: Any) -> bool:
        return given.layout is torch.strided

    def read(self, sparse: Any, keyword: str) -> Matrix:
        format = FORMATS.get(sparse.layout)
        if format is None:
            raise TypeError(f"{keyword} has the layout {sparse.layout}, which Sprocket does not take")
        if sparse.dim() != 2 or sparse.dense_dim() != 0:
            raise ValueError(f"{keyword} must have two sparse dimensions and no others")
        a = sparse.detach() if sparse.requires_grad else sparse
        shape = tuple(a.shape)
        if format == "coo":
            rows, columns = a._indices().unbind()
            known = "KNOWN_CANONICAL" if a.is_coalesced() else "KNOWN_NOTHING"
            return Matrix(format, shape, a._values(), None, rows, columns, known)
        # These have no flag, and PyTorch does not check the order that it asks for.
        if format == "csc":
            return Matrix(format, shape, a.values(), a.ccol_indices(), rows=a.row_indices())
        return Matrix(format, shape, a.values(), a.crow_indices(), columns=a.col_indices())

    def build(self, matrix: Matrix, like: Any) -> Any:
        # Without `device`, a default that the program has set would move the result.
        if matrix.format == "coo":
            return torch.sparse_coo_tensor(
                matrix.coordinates,
                matrix.values,
                matrix.shape,
                device=self.device,
                check_invariants=False,
                is_coalesced=True,
            )
        return torch.sparse_compressed_tensor(
            matrix.offsets,
            matrix.rows if matrix.format == "csc" else matrix.columns,
            matrix.values,
            matrix.shape,
            layout=LAYOUTS[matrix.format],
            device=self.device,
            check_invariants=False,
        )

    def signature(self, given: Any, arrays: list[Array]) -> Hashable:
        if given.requires_grad and torch.is_grad_enabled():
            return None
        if given.layout is not torch.strided:
            return self._signature_of(self.read(given, ""), arrays)
        arrays.append(given)
        # The library itself refuses an address that is not aligned.
        is_plain = given.is_contiguous() and not (given.is_conj() or given.is_neg())
        return (self, given.dtype, given.shape) if is_plain else None

    def allocate_coordinates(self, matrix: Matrix, entries: int, dtype: str) -> None:
        matrix.coordinates = self.empty((2, entries), dtype)
        matrix.rows, matrix.columns = matrix.coordinates.unbind()

    def required_index(self, format: str) -> str | None:
        return "int64" if format == "coo" else None

    def empty(self, shape: tuple[int, ...], dtype: str) -> Array:
        try:
            # By keyword, since PyTorch would first try the shape as a list of separate sizes.
            return torch.empty(size=shape, dtype=getattr(torch, dtype), device=self.device)
        except RuntimeError as error:
            if isinstance(error, torch.cuda.OutOfMemoryError) or self.gpu == CPU:
                raise OutOfMemoryError(*error.args) from None
            raise

    def from_host(self, array: Any) -> Array:
        return torch.tensor(array, device=self.device)

    def astype(self, array: Array, dtype: str) -> Array:
        return array.to(getattr(torch, dtype))

    def _is_readable(self, array: Array) -> bool:
        return not (array.is_conj() or array.is_neg() or array.data_ptr() % array.element_size())

    def is_contiguous(self, array: Array) -> bool:
        return array.is_contiguous() and self._is_readable(array)

    def strides(self, array: Array) -> tuple[int, ...] | None:
        return array.stride() if self._is_readable(array) else None

    def placement(self, array: Array) -> tuple[int, int, tuple[int, ...]]:
        size = array.element_size()
        return array.data_ptr(), size, tuple(size * step for step in array.stride())

    def copy(self, array: Array) -> Array:
        return array.detach().clone(memory_format=torch.contiguous_format)

    def export(self, array: Array) -> _native.Array:
        # DLPack's old capsule has no name for the 8-bit floats in some versions, and only the address counts.
        return _native.Array(to_dlpack(array.view(torch.uint8) if array.dtype in FLOAT8 else array))

    address = staticmethod(torch.Tensor.data_ptr)

    def require_writable(self, array: Array, keyword: str) -> None:
        if self.needs_gradient(array) and not array.is_leaf:
            raise ValueError(f"{keyword} is part of a computation of gradients, so it cannot be changed in place")
        if not array.is_contiguous() and (0, True) in zip(array.stride(), (n > 1 for n in array.shape), strict=True):
            raise ValueError(f"{keyword} has elements that share their memory, so it cannot be changed in place")

    def assign(self, array: Array, values: Array) -> None:
        array.detach().copy_(values)

    def mark_written(self, array: Array) -> None:
        if not array.is_inference():
            torch.autograd.graph.increment_version(array)

    def stream(self) -> tuple[int, object]:
        # Twenty times as quick as torch.cuda.current_stream(). PyTorch never destroys a stream.
        return 0 if self.gpu == CPU else torch._C._cuda_getCurrentRawStream(self.gpu), None

    def threads(self) -> int:
        return torch.get_num_threads() if super().threads() != 1 else 1

    def needs_gradient(self, given: Any) -> bool:
        return getattr(given, "requires_grad", False) and torch.is_grad_enabled()


_on = functools.cache(Torch)


def find(given: Any) -> Torch | None:
    # A tensor that dispatches in Python, such as a distributed or a fake one, has no memory of its own.
    is_plain = isinstance(given, torch.Tensor) and type(given).__torch_dispatch__ is torch.Tensor.__torch_dispatch__
    return _on(given.device) if is_plain and not given.is_nested else None
