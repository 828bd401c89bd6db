"""SciPy's methods."""

import math
import sys
from typing import Any

import numpy
import scipy

from .._frameworks.scipy import ON_CPU
from .._matrix import INT32_MAX, Array, Matrix
from . import limits
from .matrices import SUM, Methods, converted, index_for, indices_of
from .patching import is_known, require

PAGE_BYTES = 4096


class SciPyMethods(Methods):
    def require_gain(self, job: str, entries: int) -> None:
        few, many = limits.SCIPY[job]
        limits.require_gain(entries, many)
        if (ON_CPU.threads() or limits.openmp_threads()) < limits.MANY_THREADS:
            limits.require_gain(entries, few)

    def to_compressed(self, a: Any, format: str) -> Any:
        framework, source = self.read(a, "assemble" if a.format == "coo" else "transpose")
        largest = max(a.data.size, *a.shape)
        require(largest <= INT32_MAX or index_for(source) == "int64", "its indices must be widened")
        assembles = a.format == "coo" and not a.has_canonical_format
        # SciPy believes the flag and sorts nothing, and a DOK matrix sets it on entries in any order.
        require(assembles or a.format != "coo", "it is marked as canonical")
        matrix = converted(framework, source, SUM if assembles else {}, format)
        # The constructor chooses the dtype of the indices.
        kind = a._csr_container if format == "csr" else a._csc_container
        result = kind((matrix.values, indices_of(matrix), matrix.offsets), shape=a.shape)
        setattr(result, "has_canonical_format" if a.format == "coo" else "has_sorted_indices", True)
        return result

    def tocoo(self, a: Any, copy: bool | None = None) -> Any:
        # From 1.17, CSR has a method of its own, with another default, which hands on its flag.
        is_new = a.format == "csr" and tuple(map(int, scipy.__version__.split(".")[:2])) >= (1, 17)
        require(isinstance(a, self.sparse.sparray) or a.indices.itemsize == 4, "its indices may be narrowed")
        framework, matrix = self.expanded(a, not is_new if copy is None else copy)
        result = framework.adopt(matrix, a)
        result.has_canonical_format = is_new and a.has_canonical_format
        return result

    def toarray(self, a: Any, order: str | None = None, out: Array = None) -> Array:
        require(out is None, "it has out")
        # SciPy's zeros take no memory until they are written.
        limits.require_gain(
            a.data.size, math.prod(a.shape) * a.data.itemsize / PAGE_BYTES, "most pages would stay untouched"
        )
        return self.densified(a, ("F" if a.format == "csc" else "C") if order is None else order)

    def replace_compressed(self, a: Any, matrix: Matrix) -> None:
        """In place, since other matrices may share the arrays."""
        arrays = [(a.indptr, matrix.offsets), (a.indices, indices_of(matrix)), (a.data, matrix.values)]
        require(all(old.flags.writeable for old, _ in arrays), "it is read-only")
        for old, new in arrays:
            old[: new.size] = new
        a.prune()

    def replace_coordinates(self, a: Any, matrix: Matrix) -> None:
        a.coords, a.data = (matrix.rows, matrix.columns), matrix.values

    def construct(
        self, a: Any, arg1: Any, shape: Any = None, dtype: Any = None, copy: bool = False, **more: Any
    ) -> None:
        if type(arg1) is numpy.ndarray:
            require(shape is None, "it has a shape of its own")
            made = self.from_dense(a, arg1)
        else:
            require(a.format != "coo" and type(arg1) is tuple and len(arg1) == 2 and type(arg1[0]) is numpy.ndarray)
            self.require_gain("assemble", arg1[0].size)
            require(type(a) in self.kinds, "it is a subclass")
            entries = a._coo_container(arg1, shape=shape, dtype=dtype)
            framework, source = self.read(entries, "assemble")
            require(max(entries.data.size, *entries.shape) <= INT32_MAX, "it is very large")
            made = framework.build(converted(framework, source, SUM, a.format), a)
        self.bases[a.format].__init__(a, made, dtype=dtype, **more)
        a.has_canonical_format = True


def install() -> None:
    if is_known("SciPy", scipy.__version__, (1, 15), (1, 18)):
        SciPyMethods(sys.modules["scipy.sparse"]).install()
