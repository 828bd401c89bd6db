"""What the methods of SciPy's and CuPy's sparse matrices share."""

from abc import ABC, abstractmethod
from typing import Any

from .. import _arguments as arguments
from .._engine import Target, run
from .._frameworks.base import name_of_dtype
from .._matrix import INT32_MAX, Array, Fields, Matrix
from .patching import patch, require

SUM = {"assembly": "ASSEMBLE_SUM"}
OWN_METHODS = {
    "csr": ("tocsc", "tocoo", "sort_indices"),
    "csc": ("tocsr", "tocoo", "sort_indices"),
    "coo": ("tocsr", "tocsc"),
}


def indices_of(matrix: Matrix) -> Array:
    return matrix.rows if matrix.format == "csc" else matrix.columns


def index_for(source: Matrix, largest: int = 0) -> str:
    arrays = [array for array in (source.offsets, source.rows, source.columns) if array is not None]
    return "int64" if largest > INT32_MAX else max((name_of_dtype(array.dtype) for array in arrays), default="int32")


def converted(framework: Any, source: Matrix, rule: Fields, format: str, largest: int = 0) -> Matrix:
    """Its indices are as wide as the source's, or wide enough for `largest`."""
    target = Target(format, source.shape, name_of_dtype(source.values.dtype), index_for(source, largest))
    return run(framework, source, rule, target).matrix


class Methods(ABC):
    """The patches for one library, whose module of sparse classes this takes."""

    def __init__(self, sparse: Any) -> None:
        self.sparse = sparse
        self.bases = {format: getattr(getattr(sparse, f"_{format}"), f"_{format}_base") for format in OWN_METHODS}
        self.kinds = {getattr(sparse, f"{format}_{family}") for format in OWN_METHODS for family in ("array", "matrix")}

    def install(self) -> None:
        for format, base in self.bases.items():
            patch(base, "__init__", self.construct)
            for name in (*OWN_METHODS[format], "toarray", "sum_duplicates", "eliminate_zeros"):
                patch(base, name, getattr(self, name))

    @abstractmethod
    def construct(self, a: Any, arg1: Any) -> None: ...

    @abstractmethod
    def require_gain(self, job: str, entries: int) -> None: ...

    @abstractmethod
    def to_compressed(self, a: Any, format: str) -> Any: ...

    @abstractmethod
    def replace_compressed(self, a: Any, matrix: Matrix) -> None: ...

    @abstractmethod
    def replace_coordinates(self, a: Any, matrix: Matrix) -> None: ...

    def read(self, a: Any, job: str) -> tuple[Any, Matrix]:
        self.require_gain(job, a.data.size)
        require(type(a) in self.kinds, "it is a subclass")
        require(a.ndim == 2, "it does not have two dimensions")
        require(a.data.size, "it is empty")
        framework, source = arguments.source_of(a)
        require(name_of_dtype(a.dtype) in framework.sparse_dtypes and a.dtype.isnative, "its dtype is unusual")
        require(source.values.size == a.data.size, "it has unused room")
        indices = (a.row, a.col) if a.format == "coo" else (a.indptr, a.indices)
        require(indices[0].dtype == indices[1].dtype == index_for(source), "its index arrays have unusual dtypes")
        return framework, source

    def tocsr(self, a: Any, copy: bool = False) -> Any:
        return self.to_compressed(a, "csr")

    def tocsc(self, a: Any, copy: bool = False) -> Any:
        return self.to_compressed(a, "csc")

    def expanded(self, a: Any, copy: bool) -> tuple[Any, Matrix]:
        """COO in the order of `a`, which shares what it can with that unless asked to copy."""
        framework, source = self.read(a, "tocoo")
        shape = source.shape[::-1] if a.format == "csc" else source.shape
        lines = Matrix("csr", shape, a.data if copy else None, a.indptr, columns=a.indices, known=source.known)
        target = Target("coo", shape, name_of_dtype(a.data.dtype) if copy else None, index_for(source))
        found = run(framework, lines, {}, target).matrix
        major, minor = found.rows, found.columns if copy else a.indices
        rows, columns = (minor, major) if a.format == "csc" else (major, minor)
        return framework, Matrix("coo", source.shape, found.values if copy else a.data, None, rows, columns)

    def densified(self, a: Any, order: str) -> Array:
        require(order in ("C", "F"), "its order is unusual")
        framework, source = self.read(a, "toarray")
        dtype = name_of_dtype(a.data.dtype)
        out = framework.empty(a.shape, dtype) if order == "C" else framework.empty(a.shape[::-1], dtype).T
        run(framework, source, SUM, Target("dense", a.shape, dtype, out=out))
        return out

    def sum_duplicates(self, a: Any) -> None:
        require(not a.has_canonical_format)
        framework, source = self.read(a, "sum_duplicates")
        summed = converted(framework, source, SUM, a.format)
        (self.replace_coordinates if a.format == "coo" else self.replace_compressed)(a, summed)
        a.has_canonical_format = True

    def sort_indices(self, a: Any) -> None:
        require(not a.has_sorted_indices)
        framework, source = self.read(a, "sort_indices")
        framework.require_writable(a.data, "its data")
        framework.require_writable(a.indices, "its array of indices")
        ordered = converted(framework, source, {"assembly": "ASSEMBLE_SORT"}, a.format)
        framework.assign(a.indices, indices_of(ordered))
        framework.assign(a.data, ordered.values)
        a.has_sorted_indices = True

    def eliminate_zeros(self, a: Any) -> None:
        framework, source = self.read(a, "eliminate_zeros of COO" if a.format == "coo" else "eliminate_zeros")
        # A rule that reads values would sum the duplicates, and a mask does not.
        mask = a.data != 0

        def kept(matrix: Matrix) -> Matrix:
            return converted(framework, matrix, {"keep": "KEEP_MASK", "mask": framework.export(mask)}, matrix.format)

        if a.format != "coo":
            self.replace_compressed(a, kept(source))
            return
        # COO would come out sorted by row. As one long row, whose values are the row indices, it keeps its order.
        offsets = framework.from_host([0, a.data.size]).astype(index_for(source, a.data.size))
        values, rows = (kept(Matrix("csr", (1, a.shape[1]), array, offsets, None, a.col)) for array in (a.data, a.row))
        self.replace_coordinates(a, Matrix("coo", a.shape, values.values, None, rows.values, values.columns))

    def from_dense(self, a: Any, given: Any, index: str = "int32") -> Any:
        """The non-zeros of `given`, as a matrix of the class of `a`."""
        self.require_gain("from dense", given.size)
        require(type(a) in self.kinds, "it is a subclass")
        require(given.ndim == 2, "it does not have two dimensions")
        require(0 < given.size <= INT32_MAX, "it is empty, or may need 64-bit indices")
        framework: Any
        framework, source = arguments.source_of(given)
        dtype = name_of_dtype(given.dtype)
        require(dtype in framework.sparse_dtypes and given.dtype.isnative, "its dtype is unusual")
        return framework.build(run(framework, source, {}, Target(a.format, given.shape, dtype, index)).matrix, a)
