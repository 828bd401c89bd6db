"""convert and assemble."""

from typing import Any, Literal

from . import _arguments as arguments
from ._frameworks import Framework, find_framework, framework_of
from ._matrix import INT64_MAX, Array, Fields, Matrix
from ._results import Request, deliver

Format = Literal["dense", "csr", "csc", "coo", "bsr"]

DUPLICATES = {
    "sum": "ASSEMBLE_SUM",
    "min": "ASSEMBLE_LEAST",
    "max": "ASSEMBLE_GREATEST",
    "first": "ASSEMBLE_FIRST",
    "last": "ASSEMBLE_LAST",
}


def _keeping_all(source: Matrix, format: str | None) -> Fields:
    if source.format == "dense" and format in (None, "dense"):
        # Zeros too, which keeps their signs.
        return {
            "assembly": "ASSEMBLE_SUM",
            "keep": "KEEP_BAND",
            "lowest_diagonal": -INT64_MAX - 1,
            "highest_diagonal": INT64_MAX,
        }
    return {"assembly": "ASSEMBLE_SUM"}


def matrix_of(a: Any) -> tuple[Framework, Matrix]:
    framework, source = arguments.source_of(a)
    if len(source.shape) != 2:
        raise ValueError(f"a must have two dimensions, not {len(source.shape)}")
    return framework, source


def convert(
    a: Any,
    format: Format | None = None,
    *,
    blocksize: tuple[int, int] | None = None,
    transpose: bool = False,
    index_dtype: Any = None,
    return_refresh: bool = False,
) -> Any:
    """Returns a copy of `a` in another format, with its entries sorted and its duplicates summed.

    The entries of a dense matrix are its non-zeros. Zeros that a sparse one stores stay.

    Args:
        a: A dense or sparse matrix.
        format: By default that of `a`.
        blocksize: For "bsr". It must divide the shape.
        transpose: Whether the result is the transpose of `a`.
        index_dtype: int32 or int64. By default that of `a` or of its library, unless the result needs int64.
        return_refresh: Also returns a `Refresh`.

    >>> csc = sprocket.convert(np.array([[1.0, 0.0], [2.0, 3.0]]), "csc")
    >>> csc.indptr.tolist(), csc.indices.tolist(), csc.data.tolist()
    ([0, 2, 3], [0, 1, 1], [1.0, 2.0, 3.0])
    >>> sprocket.convert(csc, "dense", transpose=True)
    array([[1., 2.],
           [0., 3.]])
    """
    framework, source = matrix_of(a)
    rule = _keeping_all(source, format)
    shape = source.shape
    if transpose:
        rule["operation"], shape = "TRANSPOSE", shape[::-1]
        if blocksize is None and source.format == "bsr" and format in (None, "bsr"):
            blocksize = source.values.shape[2], source.values.shape[1]
    request = Request(shape, format, blocksize, index_dtype, return_refresh)
    return deliver(framework, a, source, rule, request)


def assemble(
    rows: Array,
    columns: Array,
    values: Array,
    *,
    shape: tuple[int, int],
    format: Format = "csr",
    duplicates: Literal["sum", "min", "max", "first", "last"] = "sum",
    blocksize: tuple[int, int] | None = None,
    index_dtype: Any = None,
    return_refresh: bool = False,
) -> Any:
    """Makes a matrix of entries in any order. The keywords that `convert` has too mean the same.

    Args:
        rows, columns: The position of each entry, from 0.
        values: The value of each.
        duplicates: What becomes of the values at one position. A sum has the same bits on every run and device.

    >>> sprocket.assemble([1, 0, 1], [0, 1, 0], [1.0, 2.0, 3.0], shape=(2, 2)).toarray()
    array([[0., 2.],
           [4., 0.]])
    """
    shape = arguments.pair(shape, "shape")
    framework = _framework_of_any(values, rows, columns)
    source = Matrix("coo", shape)
    source.rows = arguments.index_vector(framework, arguments.companion(framework, rows, "rows"), "rows")
    source.columns = arguments.index_vector(framework, arguments.companion(framework, columns, "columns"), "columns")
    source.values = values = arguments.companion(framework, values, "values")
    arguments.dtype_of(values, "values")
    for keyword, array in [("columns", source.columns), ("values", values)]:
        if array.shape != source.rows.shape:
            raise ValueError(
                f"{keyword} must have the shape {tuple(source.rows.shape)} of rows, not {tuple(array.shape)}"
            )

    rule: Fields = {"assembly": arguments.choice(duplicates, DUPLICATES, "duplicates")}
    request = Request(shape, format, blocksize, index_dtype, return_refresh)
    request.words = {"source.row_indices": "rows", "source.column_indices": "columns"}
    return deliver(framework, values, source, rule, request)


def _framework_of_any(*arrays: Any) -> Framework:
    """Lists and NumPy's arrays follow the others."""
    for array in arrays:
        if type(array).__module__ != "numpy" and (framework := find_framework(array)):
            return framework
    import numpy

    return framework_of(numpy.empty(0), "")
