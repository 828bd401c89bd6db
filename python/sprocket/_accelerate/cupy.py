"""CuPy's methods. Construction from triples calls them."""

import sys
from typing import Any

from .._matrix import Array, Matrix
from . import limits
from .matrices import SUM, Methods, converted, indices_of
from .patching import is_known, require


class CuPyMethods(Methods):
    def require_gain(self, job: str, entries: int) -> None:
        limits.require_gain(entries, limits.CUPY[job])

    def to_compressed(self, a: Any, format: str) -> Any:
        assembles = a.format == "coo"
        framework, source = self.read(a, "assemble" if assembles else "transpose")
        matrix = converted(framework, source, SUM if assembles else {}, format)
        return framework.build(matrix, a) if assembles else framework.adopt(matrix, a)

    def tocoo(self, a: Any, copy: bool = False) -> Any:
        framework, matrix = self.expanded(a, copy)
        result = framework.adopt(matrix, a)
        result.has_canonical_format = a.format == "csr" and getattr(a, "_has_canonical_format", False)
        return result

    def toarray(self, a: Any, order: str | None = None, out: Array = None) -> Array:
        require(out is None, "it has out")
        return self.densified(a, "C" if order is None else order)

    def replace_compressed(self, a: Any, matrix: Matrix) -> None:
        a.data, a.indices, a.indptr = matrix.values, indices_of(matrix), matrix.offsets

    def replace_coordinates(self, a: Any, matrix: Matrix) -> None:
        a.data, a.row, a.col = matrix.values, matrix.rows, matrix.columns

    def construct(
        self, a: Any, arg1: Any, shape: Any = None, dtype: Any = None, copy: bool = False, **more: Any
    ) -> None:
        require(type(arg1) is sys.modules["cupy"].ndarray)
        require(shape is None, "it has a shape of its own")
        is_wide = a.format == "coo" and isinstance(a, self.sparse.sparray)
        made = self.from_dense(a, arg1, "int64" if is_wide else "int32")
        self.bases[a.format].__init__(a, made, dtype=dtype, **more)


def install() -> None:
    # CuPy imports its sparse classes while it is itself only half imported.
    if is_known("CuPy", sys.modules["cupy._version"].__version__, (14, 2), (14, 2)):
        CuPyMethods(sys.modules["cupyx.scipy.sparse"]).install()
