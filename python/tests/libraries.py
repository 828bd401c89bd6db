"""Makes each library's objects from NumPy's, and takes them apart again, without Sprocket."""

import contextlib

import numpy as np
from scipy import sparse

INTEGERS = ("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
WIDE = ("float32", "float64", "complex64", "complex128")
NARROW = ("float16", "bfloat16", "float8_e4m3fn", "float8_e5m2")


class SciPy:
    formats = ("csr", "csc", "coo", "bsr")
    dtypes = (*WIDE, *INTEGERS, "float16")
    sparse_dtypes = (*WIDE, *INTEGERS)
    indices = ("int32", "int64")
    is_mutable = True

    def current(self):
        return contextlib.nullcontext()

    def array(self, values, dtype=None):
        return np.array(values, dtype, order="C")

    def numpy(self, array):
        return np.asarray(array)

    def dtype(self, array):
        return str(array.dtype).removeprefix("torch.")

    def is_dense(self, given):
        return type(given) is np.ndarray

    def sparse(self, format, shape, values, first, second):
        """From rows and columns, or from offsets and indices, as they are."""
        if format == "coo":
            made = sparse.coo_array((values, (first, second)), shape)
            made.row, made.col = first, second
        else:
            made = getattr(sparse, f"{format}_array")((values, second, first), shape)
            made.indptr, made.indices = first, second
        return made

    def parts(self, matrix):
        """The format, the values and the two index arrays, as `sparse` takes them."""
        assert sparse.issparse(matrix)
        return self._parts(matrix)

    def _parts(self, matrix):
        indices = (matrix.row, matrix.col) if matrix.format == "coo" else (matrix.indptr, matrix.indices)
        return matrix.format, matrix.data, *indices

    def claims_order(self, matrix):
        return vars(matrix)["has_canonical_format" if matrix.format == "coo" else "_has_canonical_format"]


class CuPy(SciPy):
    formats = ("csr", "csc", "coo")
    sparse_dtypes = (*WIDE, "bool")

    def __init__(self, side_stream=False):
        import cupy
        import cupyx.scipy.sparse

        self.cupy, self.module, self.side_stream = cupy, cupyx.scipy.sparse, side_stream

    def current(self):
        return self.cupy.cuda.Stream(non_blocking=True) if self.side_stream else contextlib.nullcontext()

    def array(self, values, dtype=None):
        return self.cupy.asarray(np.array(values, dtype, order="C"))

    def numpy(self, array):
        return array.get()

    def is_dense(self, given):
        return type(given) is self.cupy.ndarray

    def sparse(self, format, shape, values, first, second):
        indices = (first, second) if format == "coo" else (second, first)
        return getattr(self.module, f"{format}_matrix")._from_parts(values, *indices, shape)

    def parts(self, matrix):
        assert self.module.issparse(matrix)
        return self._parts(matrix)


class Torch(SciPy):
    dtypes = sparse_dtypes = (*WIDE, *INTEGERS, *NARROW)

    def __init__(self, device="cpu", side_stream=False):
        import torch

        self.torch, self.device, self.side_stream = torch, device, side_stream

    def current(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream()) if self.side_stream else contextlib.nullcontext()

    def array(self, values, dtype=None):
        if dtype in NARROW:
            return (
                self.torch.tensor(np.array(values, "float32", order="C")).to(getattr(self.torch, dtype)).to(self.device)
            )
        return self.torch.tensor(np.array(values, dtype, order="C")).to(self.device)

    def numpy(self, array):
        assert array.device.type == self.device
        array = array.detach().cpu()
        return (array.float() if self.dtype(array) in NARROW else array).numpy()

    def is_dense(self, given):
        return given.layout is self.torch.strided

    def sparse(self, format, shape, values, first, second):
        torch = self.torch
        if format == "coo":
            return torch.sparse_coo_tensor(torch.stack([first, second]), values, shape, check_invariants=False)
        layout = getattr(torch, f"sparse_{format}")
        return torch.sparse_compressed_tensor(
            first, second, values, shape, layout=layout, device=self.device, check_invariants=False
        )

    def parts(self, matrix):
        format = str(matrix.layout).removeprefix("torch.sparse_")
        if format == "coo":
            return format, matrix._values(), *matrix._indices()
        if format == "csc":
            return format, matrix.values(), matrix.ccol_indices(), matrix.row_indices()
        return format, matrix.values(), matrix.crow_indices(), matrix.col_indices()

    def claims_order(self, matrix):
        return not matrix.is_sparse or matrix.is_coalesced()


class Jax(SciPy):
    formats = ("csr", "coo")
    dtypes = sparse_dtypes = ("float32", "complex64", "int32", "uint8", "bool", "float16", "bfloat16")
    indices = ("int32",)
    is_mutable = False

    def __init__(self):
        import jax
        import jax.experimental.sparse

        self.jax, self.module = jax, jax.experimental.sparse

    def array(self, values, dtype=None):
        return self.jax.device_put(np.array(values, dtype, order="C"))

    def numpy(self, array):
        assert array.devices() == {self.jax.devices()[0]}
        return np.asarray(array).astype("float32") if self.dtype(array) in NARROW else np.asarray(array)

    def is_dense(self, given):
        return isinstance(given, self.jax.Array)

    def sparse(self, format, shape, values, first, second):
        if format == "coo":
            return self.module.BCOO((values, self.array(np.stack([first, second], axis=1))), shape=shape)
        return self.module.BCSR((values, second, first), shape=shape)

    def parts(self, matrix):
        if isinstance(matrix, self.module.BCOO):
            return "coo", matrix.data, *(self.array(column) for column in np.asarray(matrix.indices).T)
        return "csr", matrix.data, matrix.indptr, matrix.indices

    def claims_order(self, matrix):
        return matrix.indices_sorted and matrix.unique_indices


ALL = {
    "scipy": SciPy,
    "torch": Torch,
    "jax": Jax,
    "cupy": CuPy,
    "cupy-side": lambda: CuPy(side_stream=True),
    "torch-gpu": lambda: Torch("cuda"),
    "torch-gpu-side": lambda: Torch("cuda", side_stream=True),
}
